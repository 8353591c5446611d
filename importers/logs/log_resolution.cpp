#include "importers/logs/log_resolution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/readable.hpp"

namespace cotenant::importers {
namespace {

// A thin sample tells as much about a long log, and sorts faster.
std::vector<Duration> sample_of_gaps(std::span<const Duration> times, std::size_t& all) {
  constexpr std::size_t enough = 100'000;
  const std::size_t every = times.size() / enough + 1;
  std::vector<Duration> gaps;
  for (std::size_t row = 1, wanted = 0; row < times.size(); ++row) {
    if (times[row] == times[row - 1]) continue;
    ++all;
    if (row < wanted) continue;
    gaps.push_back(times[row] - times[row - 1]);
    wanted = row + every;
  }
  std::ranges::sort(gaps);
  return gaps;
}

// Times that were rounded to more than their last digit: to three seconds, or to seconds written as 1.000.
bool lie_on_coarser_grid(const Steps& steps, Duration precision) {
  constexpr std::size_t enough_gaps = 3;
  if (steps.gaps < enough_gaps || steps.step <= precision || steps.share_of_whole_steps < 0.99) return false;
  return steps.share_of_one_step >= 0.5 || steps.step == 1s || steps.step == 1min;
}

}  // namespace

Steps steps_of(std::span<const Duration> times) {
  Steps steps;
  const std::vector<Duration> gaps = sample_of_gaps(times, steps.gaps);
  if (gaps.empty()) return steps;
  const Duration short_gap = gaps[gaps.size() / 10];
  const auto last_alike = std::ranges::upper_bound(gaps, short_gap + short_gap / 4);
  steps.step = gaps[(last_alike - gaps.begin() - 1) / 2];
  // Samplers are a little late at times, and numbers lose their last digit.
  constexpr double slack = 0.05;
  double single = 0;
  double whole = 0;
  for (const Duration gap : gaps) {
    const double multiple = ratio(gap, steps.step);
    if (multiple < 0.5 || std::abs(multiple - std::round(multiple)) > slack) continue;
    ++whole;
    if (multiple < 1.5) ++single;
  }
  steps.share_of_one_step = single / static_cast<double>(gaps.size());
  steps.share_of_whole_steps = whole / static_cast<double>(gaps.size());
  return steps;
}

Duration resolution_of(std::span<const Duration> times, const LogRows& rows) {
  const Steps steps = steps_of(times);
  const Duration precision = rows.times.precision();
  const std::size_t repeats = times.size() - 1 - steps.gaps;
  const bool often_repeats = repeats * 10 >= times.size();
  // A server's or k6's log has the precision that it shows.
  const bool has_own_format = rows.column.empty() || rows.format == "k6";
  if (often_repeats && !has_own_format && lie_on_coarser_grid(steps, precision)) {
    if (steps.step <= 1min) return steps.step;
    rows.times.refuse(
        0,
        fmt::format("many rows share each time, and the times are {0} apart, which is ambiguous. If they "
                    "are rounded, give `resolution: {1:g}s` (or --resolution); if the requests come in such "
                    "bursts, give `resolution: 0s`",
                    readable(steps.step), to_seconds(steps.step)));
  }
  if (precision < 1s) return often_repeats ? precision : Duration{};
  // Dates in whole seconds are rounded too where none repeats, unless they are the ticks of a timer.
  constexpr std::size_t enough_to_tell = 10;
  const bool is_rounded = rows.times.origin() && steps.gaps >= enough_to_tell && steps.share_of_one_step < 1;
  return repeats > 0 || is_rounded ? precision : Duration{};
}

}  // namespace cotenant::importers
