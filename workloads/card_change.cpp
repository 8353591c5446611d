#include "workloads/card_change.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "scenario/traced_card.hpp"
#include "workloads/fit_workload.hpp"

namespace cotenant::workloads {
namespace {

// The one other model that traces are from, if any is.
std::optional<std::string> other_card(std::span<const Tenant> tenants, const GpuProfile& gpu) {
  std::optional<std::string> other;
  for (const Tenant& tenant : tenants) {
    for (const Work& work : tenant.work) {
      if (!is_from_another_card(work, gpu.name)) continue;
      const std::string& card = work.workload->traced_on;
      if (other && !is_same_model(*other, card)) {
        throw InputError(
            work.trace->where,
            fmt::format("this trace is from the {} and another from the {}, so one `slowdown` cannot "
                        "hold for both on the {}; take the traces on one model of card",
                        card, *other, gpu.name));
      }
      other = card;
    }
  }
  return other;
}

}  // namespace

void apply_memory_share(Tenant& tenant, const GpuProfile& gpu) {
  if (tenant.memory_share)
    tenant.memory =
        Bytes{static_cast<std::int64_t>(*tenant.memory_share * static_cast<double>(gpu.memory.count))};
}

void move_to_card(std::span<Tenant> tenants, const GpuProfile& gpu, std::optional<double> slowdown,
                  std::string_view remedy) {
  for (Tenant& tenant : tenants) {
    apply_memory_share(tenant, gpu);
    if (!slowdown) require_traced_on(gpu.name, tenant, remedy);
  }
  const bool own_traces_stay = other_card(tenants, gpu).has_value();
  if (slowdown.value_or(1) == 1) return;
  for (Tenant& tenant : tenants) {
    for (Work& work : tenant.work) {
      if (own_traces_stay && work.trace && !is_from_another_card(work, gpu.name)) continue;
      work.workload = std::make_shared<const Workload>(scaled_workload(*work.workload, 1, *slowdown));
    }
  }
}

}  // namespace cotenant::workloads
