#pragma once

#include <string>
#include <vector>

#include "scenario/scenario.hpp"

namespace cotenant {

// A warning for each key that has no effect under the scenario's sharing mode, or on its GPU. Ask once
// options such as --sharing have been applied.
std::vector<std::string> ignored_keys(const Scenario& scenario);

}  // namespace cotenant
