#pragma once

#include "planning/calibration/accuracy.hpp"
#include "planning/calibration/experiment.hpp"

namespace cotenant::planning::calibration {

// Runs a few mixes, none of which the constants came from, on the card and in the simulator. Notes the
// outcome in the profile's `checked`.
std::vector<PoolScore> check_on_card(const Card& card, GpuProfile& profile, Sharing sharing);

}  // namespace cotenant::planning::calibration
