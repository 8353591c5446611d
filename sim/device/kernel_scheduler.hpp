#pragma once

#include <vector>

#include "sim/host/kernel_queue.hpp"

namespace cotenant::sim {

// The blocks that a context switch must save and restore.
struct ResidentState {
  std::int64_t warps = 0;
  std::int64_t registers = 0;
  std::int64_t shared_bytes = 0;

  void add(const Resources& block, std::int64_t count) {
    warps += block.warps * count;
    registers += block.registers * count;
    shared_bytes += block.shared_bytes * count;
  }
};

// A kernel that has had the SMs to itself so far.
struct KernelInFlight {
  Instant begin;
  Instant end;  // If it stayed alone.
  int resident = 0;
  int unplaced = 0;
  Instant wave_end;  // Of the resident blocks.
};

// Divides the SMs among kernels that compete for them. Kernels queue by priority, then in order of arrival;
// only the first that wants more room gets any, and none is ever evicted.
class KernelScheduler {
 public:
  virtual ~KernelScheduler() = default;

  // Takes the queue's next kernel.
  virtual void admit(KernelQueue& queue, Instant ready) = 0;
  virtual void adopt(KernelQueue& queue, const KernelInFlight& kernel) = 0;

  // Hands out the room that is free at `now`, and returns when something next ends or can start, at most
  // `limit`.
  virtual Instant place(Instant now, Instant limit) = 0;
  // Ends what is due, and lists the queues whose kernel has thereby ended.
  virtual void retire(Instant now, std::vector<KernelQueue*>& finished) = 0;

  virtual void delay(Duration time) = 0;
  virtual void drop(ReplicaIndex replica) = 0;

  [[nodiscard]] bool empty() const { return kernel_count_ == 0; }
  [[nodiscard]] virtual ResidentState resident_state() const = 0;

 protected:
  int kernel_count_ = 0;  // Admitted or adopted, and not yet finished.
};

}  // namespace cotenant::sim
