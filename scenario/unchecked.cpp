#include "scenario/unchecked.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "scenario/traced_card.hpp"

namespace cotenant {
namespace {

std::string why_tenant_unchecked(const Tenant& tenant, const GpuProfile& gpu) {
  for (const Work& work : tenant.work) {
    const Workload& workload = *work.workload;
    if (!workload.unchecked.empty()) return fmt::format("{} {}", tenant.name, workload.unchecked);
    if (is_from_another_card(work, gpu.name))
      return fmt::format("{} was traced on another GPU ({})", tenant.name, workload.traced_on);
  }
  return "";
}

}  // namespace

std::string why_unchecked(const Scenario& scenario) {
  const GpuProfile& gpu = *scenario.gpu;
  // These come first, for calibrating the card would not mend them.
  for (const Tenant& tenant : scenario.tenants) {
    if (std::string reason = why_tenant_unchecked(tenant, gpu); !reason.empty()) return reason;
  }
  if (std::ranges::find(gpu.checked, scenario.sharing, &CheckedMode::sharing) == gpu.checked.end())
    return fmt::format("{} was never checked on a real {}", to_string(scenario.sharing), gpu.name);
  if (scenario.time_slice != TimeSlice::standard && !scenario.mode().shares_sms) {
    return fmt::format("the {} time slice was never checked on a real {}", to_string(scenario.time_slice),
                       gpu.name);
  }
  return "";
}

}  // namespace cotenant
