#pragma once

#include "scenario/scenario.hpp"

namespace cotenant {

// Fills every `Replay::offsets` that is still null, reading each log once.
void import_logs(Scenario& scenario);

}  // namespace cotenant
