#pragma once

#include "orchestrator/card/nvml.hpp"
#include "scenario/scenario.hpp"
#include "worker/gpu_choice.hpp"

// Under `sharing: mig` a run uses instances that exist; it never makes one. Both throw an UnsupportedError.
namespace cotenant {

// The chosen card, with those of its instances that `visible` (CUDA_VISIBLE_DEVICES, or null) allows.
CardState mig_card(const std::vector<CardState>& all, const GpuChoice& choice, const char* visible);

// The UUID of each replica's instance.
std::vector<std::string> assign_mig_instances(const Scenario& scenario, const CardState& card);

}  // namespace cotenant
