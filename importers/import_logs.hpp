#pragma once

#include "scenario/scenario.hpp"

namespace cotenant {

// Fills every `Replay` whose offsets are still null, reading each log once. The dated ones get one clock.
void import_logs(Scenario& scenario);

}  // namespace cotenant
