#pragma once

#include <vector>

#include "analysis/summary.hpp"

namespace cotenant::planning {

// The single changes with which, in a simulation, a tenant meets the SLO that it missed.
std::vector<analysis::Advice> advice_for(const Scenario& scenario, const analysis::Summary& summary);

}  // namespace cotenant::planning
