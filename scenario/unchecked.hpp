#pragma once

#include <string>

#include "scenario/scenario.hpp"

namespace cotenant {

// Why simulations like this scenario's were never compared with a real card, as in "mig was never checked on
// a real NVIDIA H100". Empty if they were. The scenario must name a GPU.
std::string why_unchecked(const Scenario& scenario);

}  // namespace cotenant
