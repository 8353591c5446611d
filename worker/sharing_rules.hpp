#pragma once

#include "scenario/scenario.hpp"
#include "shm/gpu_facts.hpp"

namespace cotenant::worker {

// Throws an UnsupportedError where this GPU cannot be shared in the scenario's way.
void require_sharing(const Scenario& scenario, const GpuFacts& gpu);

}  // namespace cotenant::worker
