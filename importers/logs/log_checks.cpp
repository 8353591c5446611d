#include "importers/logs/log_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "base/readable.hpp"
#include "importers/logs/log_column.hpp"
#include "importers/logs/log_resolution.hpp"
#include "scenario/yaml/units.hpp"

namespace cotenant::importers {
namespace {

// `time` is as often how long a request took.
void check_name_of_times(const LogRows& rows, const LogSource& source) {
  const bool is_guess = source.column.empty() && !rows.column.empty() && !names_timestamp(rows.column);
  if (!is_guess || rows.times.origin() || rows.meaning != LogSource::Rows::requests) return;
  rows.times.refuse(
      0,
      "has no dates, and may hold how long each request took. If it holds when they arrived, say "
      "so (`column: NAME`, or --column NAME)");
}

void check_unit_of_times(std::span<const Duration> times, const LogRows& rows) {
  if (!rows.times.assumes_seconds()) return;
  // "Elapsed (min)", "ms since start". Not taken as the unit, for `min` may as well mean the least.
  std::vector<std::string> words;
  boost::split(words, rows.column, boost::is_any_of(" _-./,()[]"));
  for (const std::string& word : words) {
    const yaml::Unit* unit = yaml::find_unit(yaml::nanoseconds(), word);
    if (unit == nullptr || Duration{unit->times} == 1s) continue;
    rows.times.refuse(
        0, fmt::format("the unit of these numbers is ambiguous; give `unit: {}` or `unit: s` (or --unit)",
                       unit->symbol));
  }
  const auto [first, last] = std::ranges::minmax(times);
  if (!rows.times.shows_fractions() && last > 0s) {
    rows.times.refuse(0,
                      fmt::format("the unit of these whole numbers is ambiguous: the log lasts {} if they "
                                  "are seconds, and {} if they are milliseconds. Give the unit (`unit: ms`, "
                                  "or --unit ms)",
                                  readable(last), readable(last / 1000)));
  }
  // A spreadsheet that loses a date's format saves it as days since 1900.
  constexpr Duration year_2010 = 40'179s;
  constexpr Duration year_2050 = 54'789s;
  if (first < year_2010 || last > year_2050 || last - first > 366s) return;
  rows.times.refuse(
      0,
      "these numbers may be seconds, or a spreadsheet's dates, which count days; give `unit: s` "
      "or `unit: 24h` (or --unit)");
}

// Midnight in a log dated 23-11-16 reads as a year.
void check_short_years(std::span<const Duration> sorted, const LogRows& rows) {
  const auto far_apart = [](Duration before, Duration after) { return after - before > 360 * 24h; };
  if (!rows.times.has_short_years() || std::ranges::adjacent_find(sorted, far_apart) == sorted.end()) return;
  rows.times.refuse(0, "these dates are ambiguous: their year may come first; write dates as 2023-11-16");
}

// Requests come when they like, and samples of a metric by the clock.
void check_for_samples(std::span<const Duration> sorted, const LogRows& rows) {
  const Steps steps = steps_of(sorted);
  const bool repeats = steps.gaps + 1 < sorted.size();
  const bool has_samples = std::ranges::any_of(
      rows.unexplained, [](const std::string& name) { return name == "value" || name == "Value"; });
  constexpr std::size_t enough_to_tell = 3;
  if (steps.gaps < enough_to_tell || steps.step < 900ms || steps.share_of_one_step < 0.8) return;
  if (repeats && !has_samples && steps.gaps * 10 < sorted.size() * 9) return;
  rows.times.refuse(
      0, fmt::format("the rows are {} apart, like samples of a metric, and have numbers in {}. Say what they "
                     "are with `rows` (or --rows): `counts`, `rates` per second, running `totals`, or "
                     "`requests` if each row is one",
                     readable(steps.step), listed_names(rows.unexplained)));
}

}  // namespace

void check_reading(std::span<const Duration> times, const LogRows& rows, const LogSource& source) {
  check_name_of_times(rows, source);
  check_unit_of_times(times, rows);
  if (rows.unexplained.empty() && !rows.times.has_short_years()) return;
  std::vector<Duration> sorted(times.begin(), times.end());
  std::ranges::sort(sorted);
  check_short_years(sorted, rows);
  if (!rows.unexplained.empty()) check_for_samples(sorted, rows);
}

}  // namespace cotenant::importers
