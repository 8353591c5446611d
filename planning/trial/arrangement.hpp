#pragma once

#include <optional>

#include "planning/trial/stage.hpp"

namespace cotenant::planning {

// Nobody chooses when periodic tenants begin, or in which order the driver gives contexts their turns. This
// searches short runs for the phases and the order that bring a latency bound nearest to its limit. `in_step`
// is the stage's own trial. None if nothing was found to be worse.
std::optional<Stage> worst_arrangement(const Stage& stage, const Trial& in_step, const Criteria& criteria,
                                       const Effort& effort);

}  // namespace cotenant::planning
