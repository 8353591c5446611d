#pragma once

#include "scenario/step.hpp"

// Bounds on how long a request takes, whatever the GPU. In seconds, because the product of a kernel's figures
// need not fit a Duration.
namespace cotenant {

// With its steps, and all their blocks, one after another.
double longest_seconds(const StepList& request);

// At the least, each time it is played. A call that gives the GPU work counts a microsecond.
double shortest_seconds(const StepList& request);

}  // namespace cotenant
