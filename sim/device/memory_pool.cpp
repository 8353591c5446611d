#include "sim/device/memory_pool.hpp"

#include <fmt/core.h>

#include "base/readable.hpp"

namespace cotenant::sim {

bool MemoryPool::admit(ReplicaIndex replica, Bytes context, Bytes held) {
  if (!take(context + held)) return false;
  holdings_[replica] = {.context = context, .allocated = held};
  record(replica, run_start);
  return true;
}

bool MemoryPool::allocate(ReplicaIndex replica, InstanceIndex instance, BufferIndex buffer, Bytes size,
                          Instant now) {
  if (!take(size)) return false;
  Holding& holding = holdings_[replica];
  holding.buffers[{instance, buffer}] = size;
  holding.allocated += size;
  record(replica, now);
  return true;
}

void MemoryPool::free(ReplicaIndex replica, InstanceIndex instance, BufferIndex buffer, Instant now) {
  Holding& holding = holdings_[replica];
  const Bytes size = holding.buffers.extract({instance, buffer}).mapped();
  holding.allocated -= size;
  free_ += size;
  record(replica, now);
}

void MemoryPool::release_all(ReplicaIndex replica, Instant now) {
  Holding& holding = holdings_[replica];
  free_ += holding.context + holding.allocated;
  holding = {};
  record(replica, now);
}

bool MemoryPool::holds(ReplicaIndex replica, InstanceIndex instance, BufferIndex buffer) const {
  return holdings_.at(replica).buffers.contains({instance, buffer});
}

Bytes MemoryPool::size_of(const Alloc& alloc) const {
  if (alloc.pinned_host) return {};
  if (!alloc.share_of_card) return alloc.size;
  return {static_cast<std::int64_t>(*alloc.share_of_card * static_cast<double>(capacity_.count))};
}

bool MemoryPool::take(Bytes size) {
  if (size > free_) {
    shortage_ = fmt::format("out of GPU memory: it needs {}, and {} of {} is free", readable(size),
                            readable(free_), readable(capacity_));
    return false;
  }
  free_ -= size;
  return true;
}

void MemoryPool::record(ReplicaIndex replica, Instant now) {
  const Holding& holding = holdings_[replica];
  sink_.on(MemoryRecord{
      .replica = replica, .time = now, .context = holding.context, .allocated = holding.allocated});
}

}  // namespace cotenant::sim
