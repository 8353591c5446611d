#include "sim/device/occupancy.hpp"

namespace cotenant::sim {
namespace {

constexpr int warp_size = 32;

int round_up(std::int64_t amount, std::int64_t unit) {
  return static_cast<int>((amount + unit - 1) / unit * unit);
}

}  // namespace

Resources capacity_of(const SmLimits& sm) {
  return {.slots = sm.blocks,
          .warps = sm.threads / warp_size,
          .registers = sm.registers,
          .shared_bytes = static_cast<int>(sm.shared_memory.count)};
}

Resources footprint_of(const BlockShape& shape, const SmLimits& sm) {
  const int warps = round_up(shape.threads, warp_size) / warp_size;
  const int warp_registers =
      round_up(std::int64_t{std::max(shape.registers, 1)} * warp_size, sm.register_unit);
  // A warp cannot span partitions. What that wastes is charged to the blocks, so that plain division counts
  // right.
  const int blocks_by_registers = sm.registers / sm.partitions / warp_registers * sm.partitions / warps;
  return {.slots = 1,
          .warps = warps,
          .registers = std::max(warps * warp_registers, sm.registers / (blocks_by_registers + 1) + 1),
          .shared_bytes = round_up((shape.shared_memory + sm.reserved_shared_memory).count,
                                   std::max<std::int64_t>(sm.shared_memory_unit.count, 1))};
}

}  // namespace cotenant::sim
