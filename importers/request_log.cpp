#include "importers/request_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <variant>

#include "base/printable.hpp"
#include "base/readable.hpp"
#include "importers/csv_reader.hpp"
#include "importers/file_format.hpp"
#include "importers/json_stream.hpp"
#include "importers/log_column.hpp"
#include "importers/log_warnings.hpp"
#include "importers/timestamp_column.hpp"

namespace cotenant {
namespace {

void take_times(RequestLog& log, TimestampColumn& times) {
  log.offsets = times.take_offsets();
  log.length = log.offsets.back() + 1ns;
  const Duration span = log.offsets.back() - log.offsets.front();
  const Duration mean_gap = span > 0s ? span / (std::ssize(log.offsets) - 1) : 1s;
  // A log of relative times may have that gap before its first row.
  log.tail = std::max(mean_gap - log.offsets.front() - 1ns, 0ns);
  log.origin = times.origin();
  log.notation = times.notation();
  log.assumes_seconds = times.assumes_seconds();
  log.warnings = times.warnings();
}

RequestLog read_table(InputFile& file, const LogSource& source) {
  CsvReader table(file, [&](CsvReader::Cells cells) { return has_time_column(cells, source); });
  if (!table.has_header()) refuse_text_above_json(file);
  const std::size_t column = find_time_column(file, table.header(), source, table.line());
  RequestLog log{.format = table.separator() == '\t' ? "TSV" : "CSV", .column = table.header()[column]};
  TimestampColumn times({.file = file.name(), .key = printable(log.column)},
                        stated_unit(table.header(), column, source, false), table.separator());
  while (table.next_row()) times.add(table.cell(column), table.line());
  take_times(log, times);
  return log;
}

// The members of one row.
class JsonRow : public JsonHandler<JsonRow> {
 public:
  JsonRow() = default;

  std::vector<std::string> names;
  std::vector<std::variant<std::string, long double>> values;

  void reset() {
    depth = 0;
    names.clear();
    values.clear();
  }
  void key(std::string_view name) {
    full_ = names.size() == import_limits::columns;
    if (depth != 1 || full_) return;
    names.emplace_back(name);
    values.emplace_back();
  }
  void text(std::string_view value) {
    if (depth == 1 && !full_) values.back() = std::string(value);
  }
  void number(long double value) {
    if (depth == 1 && !full_) values.back() = value;
  }

 private:
  bool full_ = false;
};

// A row may spell the first row's name another way, but not with another unit.
std::size_t member_like(const std::string& first, const JsonRow& row, const InputFile& file,
                        const LogSource& source, int line) {
  if (const auto same = std::ranges::find(row.names, first); same != row.names.end()) {
    return same - row.names.begin();
  }
  const std::size_t column = find_time_column(file, row.names, source, line);
  const std::optional<Duration> unit = unit_in_name(row.names[column]);
  if (!source.unit && unit && unit != unit_in_name(first).value_or(1s)) {
    file.refuse(
        fmt::format("this row has {} but the first {}, which is another unit; write all rows the same way",
                    quoted_excerpt(row.names[column]), quoted_excerpt(first)),
        line);
  }
  return column;
}

RequestLog read_json_rows(InputFile& file, const LogSource& source) {
  JsonStream json(file);
  json.count_lines();
  const bool is_list = json.take('[');
  RequestLog log{.format = is_list ? "JSON" : "JSON Lines"};
  std::optional<TimestampColumn> times;
  JsonRow row;
  while (is_list ? !json.take(']') : !json.at_end()) {
    if (json.peek() != '{') json.expect('{');
    const int line = json.line();
    json.parse(row);
    json.take(',');
    if (!times) {
      const std::size_t column = find_time_column(file, row.names, source, line);
      log.column = row.names[column];
      times.emplace(Location{.file = file.name(), .key = printable(log.column)},
                    stated_unit(row.names, column, source, true), ',');
    }
    const std::size_t column = member_like(log.column, row, file, source, line);
    std::visit([&](const auto& value) { times->add(value, line); }, row.values[column]);
  }
  if (!json.at_end()) json.refuse("not valid JSON: there is more text after the end of the list");
  if (!times) file.refuse("the log has no rows");
  take_times(log, *times);
  return log;
}

}  // namespace

RequestLog read_request_log(InputFile& file, const LogSource& source) {
  const FileFormat format = format_of(file);
  if (!is_log(format)) {
    file.refuse(
        "is not a request log, which is CSV, TSV or JSON Lines with a timestamp in each row; a profiler "
        "trace goes under `workload`");
  }
  RequestLog log = format == FileFormat::json_log ? read_json_rows(file, source) : read_table(file, source);
  for (const std::string& doubt : doubts_about(log))
    log.warnings.push_back(located({.file = file.name()}, doubt));
  return log;
}

bool replays_unchanged(const LogSource& source) {
  return !source.from && !source.to && source.speed_up == 1;
}

std::vector<Duration> replayed_part(const std::vector<Duration>& offsets, const LogSource& source,
                                    Duration delay) {
  const Duration from = source.from.value_or(Duration{});
  const auto first = std::ranges::lower_bound(offsets, from);
  const auto last = source.to ? std::ranges::lower_bound(offsets, *source.to) : offsets.end();
  if (first >= last) {
    throw InputError({.file = source.file},
                     fmt::format("has no arrival between `from` and `to`; its arrivals lie from {} to {}",
                                 readable(offsets.front()), readable(offsets.back())));
  }
  if (to_seconds(last[-1] - from + delay) / source.speed_up > to_seconds(never - run_start)) {
    throw InputError({.file = source.file}, "would last for decades at this speed-up; raise it");
  }
  std::vector<Duration> part(first, last);
  for (Duration& offset : part) {
    offset += delay - from;
    if (source.speed_up != 1) offset = scaled(offset, 1 / source.speed_up);
  }
  return part;
}

}  // namespace cotenant
