#include "report/requests_csv.hpp"

#include <fmt/format.h>

#include <iterator>

#include "report/microseconds.hpp"
#include "report/output_folder.hpp"

namespace cotenant::report {
namespace {

// A spreadsheet runs a cell that starts like a formula, quoted or not, unless an apostrophe comes first.
std::string text_cell(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  std::string cell = first != std::string_view::npos && text.find_first_of("=+-@\t\r\n") == first ? "'" : "";
  for (const char character : text) cell.append(character == '"' ? 2 : 1, character);
  return text.find_first_of("\",;\t\r\n") == std::string_view::npos ? cell : '"' + cell + '"';
}

}  // namespace

RequestsCsv::RequestsCsv(const std::filesystem::path& file, const Scenario& scenario, Bytes most_size)
    : file_(file), room_(most_size) {
  file_.write(requests_mark);
  file_.write("start_us,end_us,latency_us,own_gpu_us,own_host_us,queue_us,switch_us");
  for (const Tenant& tenant : scenario.tenants)
    file_.write("," + text_cell("waiting_for_" + tenant.name + "_us"));
  file_.write("\n");
  for (const Replica replica : replicas_of(scenario)) {
    row_heads_.push_back(
        fmt::format("{},{}", text_cell(scenario.tenants[replica.tenant].name), replica.number));
  }
}

void RequestsCsv::add(const analysis::BlamedRequest& blamed) {
  ++requests_;
  if (room_.count <= 0) return;
  const auto& [request, blame] = blamed;
  fmt::memory_buffer row;
  const auto add_time = [&](auto time) {
    fmt::format_to(fmt::appender(row), FMT_COMPILE(",{}"), Microseconds(time));
  };
  fmt::format_to(fmt::appender(row), FMT_COMPILE("{},{},{}"), row_heads_[request.replica], request.instance,
                 request.batch_size);
  for (const Instant time : {request.due, request.start, request.end}) add_time(time);
  add_time(blamed.latency());
  const auto add_part = [&](Duration part) { with_blame_ ? add_time(part) : row.push_back(','); };
  for (const Duration part : {blame.own_gpu, blame.own_host, blame.queue, blame.switches}) add_part(part);
  for (const Duration part : blame.tenants) add_part(part);
  row.push_back('\n');
  file_.write({row.data(), row.size()});
  room_.count -= std::ssize(row);
  ++rows_;
}

std::optional<std::string> RequestsCsv::cut() const {
  if (rows_ == requests_) return std::nullopt;
  return fmt::format("{} was cut after {} of {} requests; the figures cover them all", requests_file, rows_,
                     requests_);
}

}  // namespace cotenant::report
