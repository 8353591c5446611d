#pragma once

#include "scenario/scenario.hpp"

namespace cotenant::report {

// Whether the scenario is expected to run few enough blocks for the page to show each on its SM.
bool has_few_blocks(const Scenario& scenario);

}  // namespace cotenant::report
