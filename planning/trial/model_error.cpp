#include "planning/trial/model_error.hpp"

#include <algorithm>

#include "planning/platform.hpp"
#include "scenario/traced_card.hpp"

namespace cotenant::planning {
namespace {

// A profile is checked with a few mixes of timed kernels. These are from the further comparisons in
// docs/model.md: for timed kernels what nine pools in ten keep within, and for traces the worst that was
// seen.
constexpr double timed_kernel_error = 0.1;
constexpr double time_sliced_trace_error = 0.22;
constexpr double time_sliced_batching_error = 0.28;
constexpr double shared_sms_trace_error = 0.38;

double error_for(const Tenant& tenant, Sharing sharing) {
  if (!is_traced(tenant)) return timed_kernel_error;
  if (mode_of(sharing).shares_sms) return shared_sms_trace_error;
  return tenant.batching.max_size > 1 ? time_sliced_batching_error : time_sliced_trace_error;
}

}  // namespace

ModelError model_error_of(const Scenario& scenario) {
  const std::vector<CheckedMode>& modes = scenario.gpu->checked;
  const auto checked = std::ranges::find(modes, scenario.sharing, &CheckedMode::sharing);
  ModelError error{.relative = checked == modes.end() ? 0 : checked->worst_error,
                   .unchecked = why_unchecked(scenario)};
  if (!error.unchecked.empty()) error.relative = std::max(error.relative, assumed_model_error);
  for (const Tenant& tenant : scenario.tenants)
    error.relative = std::max(error.relative, error_for(tenant, scenario.sharing));
  return error;
}

double lowest_real(double simulated, double relative_error) {
  return simulated / (1 + relative_error);
}

double highest_real(double simulated, double relative_error) {
  // An error of 100% or more would allow anything.
  constexpr double largest_error = 0.9;
  return simulated / (1 - std::min(relative_error, largest_error));
}

}  // namespace cotenant::planning
