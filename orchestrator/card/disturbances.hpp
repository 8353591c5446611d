#pragma once

#include <string>
#include <vector>

#include "orchestrator/card/nvml.hpp"
#include "scenario/scenario.hpp"

namespace cotenant {

// A warning for each thing on this machine, or inherited by this process, that would bend the measurement.
// `card` is its state before the run.
std::vector<std::string> disturbances(const Scenario& scenario, const CardState& card);

}  // namespace cotenant
