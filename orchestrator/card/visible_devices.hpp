#pragma once

#include "orchestrator/card/nvml.hpp"
#include "shm/gpu_facts.hpp"

// CUDA_VISIBLE_DEVICES, for where CUDA itself cannot be asked. `visible` is its value, or null if it is
// unset.
namespace cotenant {

// The cards that it shows, in its order, each with those of its MIG instances that it shows.
std::vector<CardState> visible_cards(const std::vector<CardState>& cards, const char* visible);

// The value that shows another process this device alone.
std::string only_visible(const GpuFacts& gpu, const char* visible);

}  // namespace cotenant
