#pragma once

#include <memory>

#include "importers/traces/build_workload.hpp"
#include "scenario/gpu_profile.hpp"

namespace cotenant::workloads {

// Simulates the workload alone and holds it to its trace, in the GPU's busy time and in latency. Corrects
// what the simulator counts twice or cannot know, and throws an InputError where the two still differ.
// It plays on the traced model of GPU where that is built in, else on `gpu`, else on an H100.
// Returns the median latency that the corrected workload has there.
Duration check_replay(importers::ImportedWorkload& imported, std::shared_ptr<const GpuProfile> gpu = {});

}  // namespace cotenant::workloads
