#pragma once

#include <optional>
#include <vector>

#include "analysis/latency/tenant_latency.hpp"
#include "analysis/summary.hpp"

namespace cotenant::planning {

struct WhatIfRun {
  std::vector<analysis::TenantLatency> tenants;
  bool checked_on_hardware = false;
};

// None if the GPU cannot do what the scenario asks, or the user has interrupted.
std::optional<WhatIfRun> simulate_what_if(const Scenario& scenario);

// Fills in `alone` and `advice` by further, shorter simulations. Leaves them empty for a card without a
// profile, and from an interruption on.
void add_what_if(const Scenario& scenario, analysis::Summary& summary);

}  // namespace cotenant::planning
