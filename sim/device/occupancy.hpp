#pragma once

#include <algorithm>

#include "scenario/gpu_profile.hpp"
#include "scenario/step.hpp"

namespace cotenant::sim {

// An amount of the four things that an SM runs out of: what a block takes, or what is free.
struct Resources {
  int slots = 0;
  int warps = 0;
  int registers = 0;
  int shared_bytes = 0;

  bool operator==(const Resources&) const = default;

  void add(const Resources& block, int count) {
    slots += block.slots * count;
    warps += block.warps * count;
    registers += block.registers * count;
    shared_bytes += block.shared_bytes * count;
  }

  [[nodiscard]] int room_for(const Resources& block) const {
    if (warps < block.warps || registers < block.registers || shared_bytes < block.shared_bytes) return 0;
    const int room = std::min({slots, warps / block.warps, registers / block.registers});
    return block.shared_bytes == 0 ? room : std::min(room, shared_bytes / block.shared_bytes);
  }
};

Resources capacity_of(const SmLimits& sm);

// What one block takes, rounded as the toolkit's cuda_occupancy.h does.
Resources footprint_of(const BlockShape& shape, const SmLimits& sm);

}  // namespace cotenant::sim
