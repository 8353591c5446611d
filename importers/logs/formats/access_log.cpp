#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>

#include "base/readable.hpp"
#include "importers/formats.hpp"
#include "importers/io/csv_reader.hpp"
#include "importers/io/line_reader.hpp"
#include "importers/logs/log_rows.hpp"

namespace cotenant::importers {
namespace {

// Servers put dates in brackets before their own messages too. A request's is written 03/Mar/2024, or is
// followed by the request in quotes.
std::optional<std::string_view> date_of_request(std::string_view line, DateParser& dates) {
  // The client's address, the pod and the process may come first, in brackets of their own.
  constexpr int most_brackets = 6;
  for (int tried = 0; tried < most_brackets; ++tried) {
    const std::size_t open = line.find('[');
    const std::size_t close = line.find(']', open);
    if (close == std::string_view::npos) break;
    const std::string_view date = line.substr(open + 1, close - open - 1);
    line.remove_prefix(close + 1);
    const bool names_month = date.size() > 6 && date[2] == '/' && date[6] == '/' &&
                             std::isalpha(static_cast<unsigned char>(date[3])) != 0;
    const std::string_view after = trimmed(line);
    if (!after.starts_with('"') && !(names_month && line.starts_with(' '))) continue;
    if (const auto written = dates.parse(date); written && written->has_date) return date;
  }
  return std::nullopt;
}

// nginx quotes the request in its complaints about it, and logs it once more.
bool is_request_in_other_form(std::string_view line) {
  const bool is_complaint = boost::contains(line, ", request: \"");
  return !is_complaint && (boost::contains(line, " HTTP/") || boost::contains(line, "\"method\""));
}

bool is_access_log(const InputFile& file) {
  std::string_view head = file.head();
  // A table may keep such lines in a column beside its own, finer times.
  const std::string_view first_line = head.substr(0, head.find_first_of("\r\n"));
  DateParser dates;
  if (!date_of_request(first_line, dates) && boost::contains(column_key(first_line), "timestamp"))
    return false;
  while (!head.empty()) {
    const std::string_view line = head.substr(0, head.find_first_of("\r\n"));
    if (date_of_request(line, dates)) return true;
    head.remove_prefix(std::min(line.size() + 1, head.size()));
  }
  return false;
}

LogRows read_access_log(InputFile& file, const LogSource& source) {
  // Only a table has columns to choose from.
  if (!source.column.empty()) return table_log.read_log(file, source);
  if (source.rows.value_or(LogSource::Rows::requests) != LogSource::Rows::requests || !source.values.empty())
    file.refuse("is an access log, in which each line is one request; leave `rows` and `values` out");
  LogRows rows{.format = "web server", .times = {{.file = file.name()}, {}, ' '}, .is_certain = true};
  DateParser dates;
  std::int64_t others = 0;
  int first_other = 0;
  for (LineReader lines(file); lines.next();) {
    if (const auto date = date_of_request(lines.text(), dates)) {
      rows.times.add(*date, lines.number());
    } else if (is_request_in_other_form(lines.text())) {
      file.refuse(
          "this line looks like a request, but has no date in square brackets as the others have; write all "
          "requests the same way, or remove the line",
          lines.number());
    } else if (!trimmed(lines.text()).empty() && others++ == 0) {
      first_other = lines.number();
    }
  }
  if (others > 0) {
    rows.warnings.push_back(
        located({.file = file.name(), .line = first_other},
                fmt::format("left out {} without a request, from this one on", counted(others, "line"))));
  }
  return rows;
}

}  // namespace

// A line for each request with its date in square brackets, as nginx, Apache, Envoy and HAProxy write.
const Format access_log{
    .syntax = Format::Syntax::text, .matches = is_access_log, .read_log = read_access_log};

}  // namespace cotenant::importers
