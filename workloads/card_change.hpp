#pragma once

#include <span>

#include "scenario/scenario.hpp"

namespace cotenant::workloads {

// Makes the tenants what they are on that card: a share of its memory in bytes, and kernels at its speed.
// Where some traces are from another card, the slowdown is theirs, and traces from this one stay as they are.
// Throws an InputError, with `remedy`, for a trace whose speed on it is unknown.
void move_to_card(std::span<Tenant> tenants, const GpuProfile& gpu, std::optional<double> slowdown,
                  std::string_view remedy);

void apply_memory_share(Tenant& tenant, const GpuProfile& gpu);

}  // namespace cotenant::workloads
