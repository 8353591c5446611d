#include <fmt/core.h>

#include <algorithm>

#include "planning/sizing/sizing.hpp"
#include "workloads/demand.hpp"

namespace cotenant::planning {
namespace {

// Enough to show the cliff, and whether it is one.
constexpr int counts_past_the_limit = 2;
// Where more replicas can help, how many are tried in vain before that hope is given up.
constexpr int counts_without_a_fit = 32;

bool more_replicas_can_help(const Sizing& sizing) {
  const auto* replay = std::get_if<Replay>(&sizing.tenant().arrivals);
  return sizing.question.divide || sizing.tenant().slo.throughput_per_second ||
         (replay != nullptr && replay->spread);
}

// The end of the first unbroken run of counts that pass. It must start at 1, unless a demand is divided.
std::optional<std::size_t> end_of_run(const Sizing& sizing, bool (Trial::*passes)() const,
                                      std::size_t from = 0) {
  const auto passing = [&](const SizingPoint& point) { return (point.trial.*passes)(); };
  const auto begin = sizing.curve.begin() + static_cast<std::ptrdiff_t>(from);
  const auto first = sizing.question.divide ? std::find_if(begin, sizing.curve.end(), passing) : begin;
  const auto end = std::find_if_not(first, sizing.curve.end(), passing);
  if (end == first) return std::nullopt;
  return end - sizing.curve.begin() - 1;
}

bool has_seen_enough(const Sizing& sizing) {
  const std::vector<SizingPoint>& curve = sizing.curve;
  const Trial& last = curve.back().trial;
  if (last.miss && (last.miss->limit == Limit::memory || last.miss->limit == Limit::clients)) return true;
  const auto fits = [](const SizingPoint& point) { return point.trial.fits(); };
  const bool can_help = more_replicas_can_help(sizing);
  const auto first = can_help ? std::ranges::find_if(curve, fits) : curve.begin();
  if (first == curve.end()) return curve.size() >= counts_without_a_fit;
  const auto limit = std::find_if_not(first, curve.end(), fits);
  return curve.end() - limit >= counts_past_the_limit &&
         std::any_of(limit, curve.end(), [](const SizingPoint& point) { return !point.trial.may_fit(); });
}

bool is_near_a_limit(const Trial& trial) {
  return trial.close || (trial.time_pressure > 0.8 && trial.time_pressure < 1.5);
}

// A longer run has a larger maximum.
bool bounds_the_maximum(const Tenant& tenant) {
  return std::ranges::count(tenant.slo.latency, std::optional(1.0), &LatencyBound::quantile) > 0;
}

// Many replicas soon make enough requests, so far from a limit their runs may end before the duration.
Scenario next_scenario(const Sizing& sizing) {
  constexpr std::size_t crowded = 8;
  constexpr double requests_of_a_replica = 50;
  const Scenario& scenario = sizing.question.scenario;
  if (sizing.curve.size() < crowded || !can_be_shortened(scenario) ||
      is_near_a_limit(sizing.curve.back().trial) ||
      std::ranges::any_of(scenario.tenants, bounds_the_maximum)) {
    return scenario;
  }
  double seconds = 0;
  for (const TenantTrial& tenant : sizing.curve.back().trial.tenants) {
    seconds = std::max(seconds, requests_of_a_replica * tenant.replicas / tenant.throughput_per_second.value);
  }
  const double factor = seconds / to_seconds(scenario.duration - scenario.warmup);
  return factor < 1 ? lengthened(scenario, factor) : scenario;
}

SizingPoint next_point(const Sizing& sizing, const Tenant& tenant) {
  const Scenario& whole = sizing.question.scenario;
  SizingPoint point = try_point(sizing.question, next_scenario(sizing), tenant);
  if (point.trial.duration < whole.duration && is_near_a_limit(point.trial))
    return try_point(sizing.question, whole, tenant);
  point.scenario.duration = whole.duration;
  return point;
}

void conclude(Sizing& sizing) {
  sizing.answer = end_of_run(sizing, &Trial::fits);
  sizing.cautious = end_of_run(sizing, &Trial::surely_fits);
  sizing.hopeful = end_of_run(sizing, &Trial::may_fit);
  if (sizing.question.divide && sizing.answer) {
    // The three runs may start at different counts; the interval is about the answer's own.
    sizing.hopeful = end_of_run(sizing, &Trial::may_fit, *sizing.answer);
    sizing.cautious = std::min(sizing.cautious, sizing.answer);
  }
  std::size_t next = sizing.answer ? *sizing.answer + 1 : 0;
  if (sizing.question.divide && !sizing.answer && !sizing.curve.empty()) {
    next = std::ranges::min_element(sizing.curve, {},
                                    [](const SizingPoint& point) {
                                      return std::pair(point.trial.tenants.empty(), point.trial.pressure);
                                    }) -
           sizing.curve.begin();
  }
  if (next < sizing.curve.size()) {
    sizing.limit = sizing.curve[next].trial.miss;
  } else if (!sizing.interrupted) {
    sizing.capped = true;
    sizing.limit = {Limit::clients, "",
                    fmt::format("the search ends at {} (--max-replicas)", sizing.question.max_replicas)};
  }
}

}  // namespace

void search_replicas(Sizing& sizing) {
  const SizingQuestion& question = sizing.question;
  try {
    // Latency need not rise with the count, so no count is skipped.
    for (int count = 1; count <= question.max_replicas; ++count) {
      Tenant tenant = question.divide ? workloads::divided(sizing.tenant(), count) : sizing.tenant();
      tenant.replicas = count;
      sizing.curve.push_back(next_point(sizing, tenant));
      if (has_seen_enough(sizing)) break;
      const double nearness =
          std::min(sizing.curve.back().trial.pressure, 1.0) * count / (count + counts_past_the_limit);
      if (question.on_progress) question.on_progress(nearness * nearness);
    }
  } catch (const Interrupted&) {
    sizing.interrupted = true;
  }
  conclude(sizing);
}

}  // namespace cotenant::planning
