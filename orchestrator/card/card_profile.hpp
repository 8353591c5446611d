#pragma once

#include "orchestrator/card/gpu_probe.hpp"

namespace cotenant {

// What is known of a card before any experiment: what the driver says of it, and for the rest the built-in
// profile of the same model, or else the assumptions of the nearest generation.
GpuProfile profile_of_card(const GpuProbe& probe);

}  // namespace cotenant
