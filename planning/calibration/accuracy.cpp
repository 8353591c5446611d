#include "planning/calibration/accuracy.hpp"

#include <cmath>

#include "analysis/latency/latency_analysis.hpp"
#include "sim/simulate.hpp"

namespace cotenant::planning {

Percentiles percentiles_of(const analysis::Distribution& latency) {
  if (latency.empty()) return {};
  return {.p50 = latency.quantile(0.5), .p99 = latency.quantile(0.99)};
}

std::vector<Percentiles> predict_percentiles(const Scenario& scenario) {
  NameTable names;
  analysis::LatencyAnalysis analysis(scenario);
  sim::simulate(scenario, names, analysis);
  std::vector<Percentiles> predicted;
  for (const analysis::TenantLatency& tenant : analysis.tenants())
    predicted.push_back(percentiles_of(tenant.latency));
  return predicted;
}

double PoolScore::p50_error() const {
  return std::abs(ratio(predicted.p50, measured.p50) - 1);
}

double PoolScore::p99_error() const {
  return std::abs(ratio(predicted.p99, measured.p99) - 1);
}

ErrorSpread spread_of(std::vector<double> errors) {
  std::ranges::sort(errors);
  const std::size_t count = errors.size();
  return {.median = (errors[(count - 1) / 2] + errors[count / 2]) / 2,
          .p90 = errors[analysis::nearest_rank(0.9, std::ssize(errors)) - 1],
          .worst = errors.back()};
}

}  // namespace cotenant::planning
