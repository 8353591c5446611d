#include "importers/logs/log_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "importers/logs/log_resolution.hpp"

namespace cotenant::importers {
namespace {

struct SeriesSample {
  Duration time{};
  double value = 0;
};
using SeriesSamples = std::vector<SeriesSample>;

[[noreturn]] void refuse_series(const LogRows& rows, std::string_view problem) {
  const std::string name = rows.values_column.empty() ? "the series" : quoted_excerpt(rows.values_column);
  rows.times.refuse(0, fmt::format("{} {}", name, problem));
}

// In order of time, with one sample for each.
SeriesSamples samples_of(std::span<const Duration> times, std::span<const double> values,
                         const LogRows& rows) {
  SeriesSamples all;
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (!std::isnan(values[row])) all.push_back({times[row], values[row]});
  }
  std::ranges::stable_sort(all, {}, &SeriesSample::time);
  SeriesSamples merged;
  for (const SeriesSample& sample : all) {
    if (merged.empty() || merged.back().time != sample.time) {
      merged.push_back(sample);
    } else if (rows.reporting_period > 0s) {
      merged.back() = sample;
    } else if (rows.meaning == LogSource::Rows::totals) {
      refuse_series(rows, "has several totals at one time; export one series, or the rate of their sum");
    } else if (!rows.is_certain) {
      refuse_series(
          rows,
          "has several rows at one time, which is ambiguous. To add them up, give `rows: counts` or "
          "`rows: rates` (or --rows); if each row is one request, give `rows: requests`");
    } else {
      merged.back().value += sample.value;
    }
  }
  return merged;
}

// A column called `count` or `requests` is as often a running total.
void refuse_if_it_only_rises(const SeriesSamples& samples, const LogRows& rows) {
  constexpr std::size_t enough_to_tell = 10;
  if (samples.size() < enough_to_tell || !std::ranges::is_sorted(samples, {}, &SeriesSample::value)) return;
  std::size_t rises = 0;
  for (std::size_t at = 1; at < samples.size(); ++at)
    rises += samples[at].value > samples[at - 1].value ? 1 : 0;
  if (2 * rises < samples.size()) return;
  refuse_series(
      rows,
      "only ever rises, which is ambiguous. Give `rows: totals` (or --rows) if it is a running total, "
      "`rows: counts` if the load rose, or `rows: requests` if it numbers the requests");
}

// A counter that is read more often than it is scraped stands still, and then jumps.
void refuse_if_it_rises_in_stairs(const SeriesSamples& samples, Duration step, const LogRows& rows) {
  std::vector<Duration> waits;
  std::size_t jumps = 0;
  constexpr double jump = 10;  // More than chance puts into one step and none into the next.
  for (std::size_t at = 1, last = 0; at < samples.size(); ++at) {
    if (samples[at].value == samples[at - 1].value) continue;
    jumps += samples[at].value - samples[at - 1].value >= jump ? 1 : 0;
    waits.push_back(samples[at].time - samples[std::exchange(last, at)].time);
  }
  constexpr std::size_t enough_to_tell = 5;
  if (waits.size() < enough_to_tell || 2 * jumps < waits.size()) return;
  std::ranges::sort(waits);
  const Duration shorter = waits[waits.size() / 4];
  const Duration longer = waits[waits.size() * 3 / 4];
  if (longer < step + step / 2 || longer - shorter > step + step / 2) return;
  refuse_series(rows,
                fmt::format("rises only every {0:g} s, which is ambiguous. If that is how often it is "
                            "updated, give `resolution: {0:g}s` (or --resolution); if the requests come "
                            "in such bursts, give `resolution: {1:g}s`",
                            to_seconds(longer), to_seconds(step)));
}

Duration step_of_series(std::span<const Duration> times, const LogRows& rows) {
  std::vector<Duration> sorted(times.begin(), times.end());
  std::ranges::sort(sorted);
  const Steps steps = steps_of(sorted);
  if (steps.gaps > 0 && rows.meaning == LogSource::Rows::totals) return steps.step;
  // Counts leave out the steps without a request.
  const bool is_regular = steps.share_of_one_step >= 0.5 ||
                          (rows.meaning == LogSource::Rows::counts && steps.share_of_whole_steps >= 0.99);
  if (is_regular) return steps.step;
  refuse_series(rows,
                "is not at regular steps, so the time that a row covers is unknown. Give it, such as "
                "`resolution: 1s` (or --resolution); if each row is one request, give `rows: requests`");
}

// Where rows are missing there was no traffic.
void add_steps(Series& series, const SeriesSamples& samples, LogSource::Rows meaning) {
  for (std::size_t at = 0; at < samples.size(); ++at) {
    const Duration gap = at + 1 < samples.size() ? samples[at + 1].time - samples[at].time : series.step;
    const bool is_rate = meaning == LogSource::Rows::rates;
    const Duration length = gap < series.step + series.step / 2 ? gap : series.step;
    series.buckets.push_back(
        {samples[at].time, length, samples[at].value * (is_rate ? to_seconds(length) : 1)});
  }
}

void add_increases(Series& series, const SeriesSamples& samples, bool may_start_earlier) {
  Bucket open{.start = samples.front().time};
  double largest = 0;
  for (std::size_t at = 1; at < samples.size(); ++at) {
    const double rise = samples[at].value - samples[at - 1].value;
    // A total that falls has begun again from zero.
    open.requests += rise < 0 ? samples[at].value : rise;
    largest = std::max(largest, rise);
    open.length = samples[at].time - open.start;
    if (open.length < series.step - series.step / 10 && at + 1 < samples.size()) continue;
    series.buckets.push_back(open);
    open = {.start = samples[at].time};
  }
  // A first total no larger than one rise began with the log. A larger one is of times that it does not
  // cover.
  const SeriesSample& first = samples.front();
  if (first.value == 0 || first.value > largest) return;
  const Duration gap = std::min(samples[1].time - first.time, series.step);
  if (may_start_earlier || first.time >= gap) series.buckets.push_back({first.time - gap, gap, first.value});
}

}  // namespace

Series series_of(std::span<const Duration> times, const LogRows& rows, const LogSource& source) {
  const bool are_totals = rows.meaning == LogSource::Rows::totals;
  Series series;
  if (source.resolution) {
    series.step = std::max(*source.resolution, 1ns);
  } else {
    series.step = std::max(step_of_series(times, rows), are_totals ? rows.reporting_period : Duration{});
  }
  for (std::size_t part = 0; part <= rows.series_starts.size(); ++part) {
    const std::size_t first = part == 0 ? 0 : rows.series_starts[part - 1];
    const std::size_t count =
        (part < rows.series_starts.size() ? rows.series_starts[part] : times.size()) - first;
    const SeriesSamples samples =
        samples_of(times.subspan(first, count), std::span(rows.values).subspan(first, count), rows);
    if (samples.empty()) continue;
    if (!rows.is_certain && rows.meaning == LogSource::Rows::counts) refuse_if_it_only_rises(samples, rows);
    if (!are_totals) {
      add_steps(series, samples, rows.meaning);
      continue;
    }
    if (!rows.is_certain && !std::ranges::is_sorted(samples, {}, &SeriesSample::value)) {
      refuse_series(
          rows,
          "is named like a running total, but falls. Give `rows: totals` (or --rows) if it was reset, "
          "or `rows: counts` if each row has the requests of one step");
    }
    if (!source.resolution) refuse_if_it_rises_in_stairs(samples, series.step, rows);
    add_increases(series, samples, rows.times.origin().has_value());
  }
  if (series.buckets.empty()) {
    refuse_series(rows, "has too few numbers to count requests by; choose another column with `values`");
  }
  return series;
}

}  // namespace cotenant::importers
