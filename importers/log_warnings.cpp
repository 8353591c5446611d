#include "importers/log_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "base/readable.hpp"
#include "scenario/yaml/units.hpp"

namespace cotenant {
namespace {

using Doubt = std::optional<std::string>;

// Rows that share a rounded time arrive as a burst, which the service never saw.
Doubt rounded_times(const RequestLog& log) {
  const auto all_whole = [&](Duration unit) {
    return std::ranges::all_of(log.offsets, [&](Duration offset) { return offset % unit == Duration{}; });
  };
  if (!all_whole(1s) || std::ranges::adjacent_find(log.offsets) == log.offsets.end()) return {};
  return fmt::format(
      "its times are whole {}, so the requests of each arrive at once, which overstates queueing. Use finer "
      "times if you have them",
      all_whole(1min) && log.offsets.back() > 0s ? "minutes" : "seconds");
}

// A spreadsheet that loses a date's format saves it as days since 1900.
Doubt serial_dates(const RequestLog& log) {
  constexpr Duration year_2010 = 40'179s;
  constexpr Duration year_2050 = 54'789s;
  if (!log.assumes_seconds || log.offsets.front() < year_2010 || log.offsets.back() > year_2050) return {};
  if (log.offsets.back() - log.offsets.front() > 366s) return {};
  return "its numbers are read as seconds, but may be a spreadsheet's dates, which count days; if so give "
         "`unit: 24h`";
}

// "Elapsed (min)", "ms since start". Not taken as the unit, for `min` may as well mean the least.
Doubt other_unit_in_name(const RequestLog& log) {
  if (!log.assumes_seconds) return {};
  std::vector<std::string> words;
  boost::split(words, log.column, boost::is_any_of(" _-./,()[]"));
  for (const std::string& word : words) {
    const yaml::Unit* unit = yaml::find_unit(yaml::nanoseconds(), word);
    if (unit == nullptr || Duration{unit->times} == 1s) continue;
    return fmt::format(
        "its numbers are read as seconds, but the column is called {}; give `unit: {}` or `unit: s`",
        quoted_excerpt(log.column), unit->symbol);
  }
  return {};
}

// Midnight in a log dated 23-11-16 reads as a year, and so does a row without its date.
Doubt gap_of_a_year(const RequestLog& log) {
  const auto far_apart = [](Duration before, Duration after) { return after - before > 360 * 24h; };
  const auto last_before = std::ranges::adjacent_find(log.offsets, far_apart);
  if (last_before == log.offsets.end()) return {};
  return fmt::format(
      "it has a gap of {} after {}; is a date wrong, or its year written first with two digits? Write dates "
      "as "
      "2023-11-16",
      counted((last_before[1] - last_before[0]) / 24h, "day"),
      counted(last_before - log.offsets.begin() + 1, "arrival"));
}

}  // namespace

std::vector<std::string> doubts_about(const RequestLog& log) {
  std::vector<std::string> doubts;
  for (const auto check : {rounded_times, serial_dates, other_unit_in_name, gap_of_a_year}) {
    if (Doubt doubt = check(log)) doubts.push_back(*std::move(doubt));
  }
  return doubts;
}

}  // namespace cotenant
