#pragma once

#include "orchestrator/card/nvml.hpp"
#include "shm/gpu_facts.hpp"
#include "worker/gpu_choice.hpp"

// CUDA is asked in a forked child, so that this process can still fork workers. Where there is no such GPU,
// or it cannot be used, these throw an EnvironmentError that says why.
namespace cotenant {

struct GpuProbe {
  GpuFacts gpu;
  Generation generation = Generation::hopper;
  std::string driver;
  // The card before the probe: its `processes` are foreign ones.
  CardState card;
  // All memory in use with one context: too much where there are foreign processes.
  Bytes context_memory;
};

GpuProbe probe_gpu(const GpuChoice& choice);

// Quicker: it creates no context, and so leaves out the facts that need one.
GpuFacts identify_gpu(const GpuChoice& choice);

Generation generation_of(const GpuFacts& gpu);
// As nvidia-smi spells it.
std::string_view to_string(ComputeMode mode);

}  // namespace cotenant
