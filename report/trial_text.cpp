#include "report/trial_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/readable.hpp"

namespace cotenant {
namespace {

std::string latency_or_endless(double microseconds) {
  return std::isfinite(microseconds) ? readable(from_microseconds(microseconds)) : "endless";
}

}  // namespace

std::optional<NearestBound> nearest_bound(const Trial& trial) {
  if (trial.lost_a_replica()) return std::nullopt;
  std::optional<NearestBound> nearest;
  for (const TenantTrial& tenant : trial.tenants) {
    for (const BoundEstimate& estimate : tenant.bounds) {
      if (!nearest || estimate.share() > nearest->estimate->share()) nearest = {&tenant, &estimate};
    }
  }
  return nearest;
}

std::string nearest_bound_text(const Trial& trial, bool with_name, bool with_interval) {
  const auto nearest = nearest_bound(trial);
  if (!nearest) return "";
  const auto [value, low, high] = nearest->estimate->microseconds;
  const LatencyBound& bound = nearest->estimate->bound;
  const std::string interval =
      with_interval && std::isfinite(value)
          ? fmt::format(" ({} to {})", latency_or_endless(low), latency_or_endless(high))
          : "";
  return fmt::format("{}{} {}{} of {}", with_name ? nearest->tenant->name + " " : "", bound.key,
                     latency_or_endless(value), interval, readable(bound.limit));
}

std::string cores_text(double cores) {
  return counted(static_cast<std::int64_t>(std::ceil(cores)), "CPU core");
}

Cell outcome_cell(const Trial& trial) {
  const std::string marginal = trial.certain ? "" : ", marginal";
  if (trial.fits()) return {"fits" + marginal, trial.certain ? Tone::good : Tone::caution};
  const bool grows = std::ranges::any_of(trial.tenants, [&](const TenantTrial& tenant) {
    return tenant.queue_grows && tenant.name == trial.miss->tenant;
  });
  return {fmt::format("NO: {}{}{}", to_string(trial.miss->limit), grows ? ", queue grows without bound" : "",
                      marginal),
          Tone::bad};
}

}  // namespace cotenant
