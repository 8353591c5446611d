#pragma once

#include "sim/backlog.hpp"
#include "sim/kernel_log.hpp"
#include "sim/kernel_scheduler.hpp"

namespace cotenant::sim {

// The fast path. While one stream has the SMs to itself nothing needs placing: a kernel takes its waves, and
// a run of kernels their sum. If a rival turns up, the kernel in flight is handed to the KernelScheduler.
class LoneKernel {
 public:
  LoneKernel(const KernelLog& log, Backlog& backlog) : log_(log), backlog_(backlog) {}

  // Whose kernel is in flight, if anyone's.
  [[nodiscard]] KernelQueue* queue() const { return queue_; }

  // Plays the queue's kernels from `now`, and returns the time reached: `limit`, or earlier when the queue
  // must be told of progress or `admission` has ended. The context's other streams have had a kernel waiting
  // since `others_known`.
  Instant play(KernelQueue& queue, Instant now, Instant limit, Admission admission, Instant others_known);

  // Exactly between two waves, where no block is resident.
  [[nodiscard]] bool between_waves(Instant now) const;
  // Notes which wave is resident, which delay() must not change.
  ResidentState suspend(Instant now);
  void delay(Duration time) { end_ += time; }

  void hand_over(KernelScheduler& scheduler, Instant now);
  void drop() { queue_ = nullptr; }

 private:
  [[nodiscard]] const GridSpec& spec() const { return queue_->run->list->spec(queue_->run->next); }
  [[nodiscard]] int waves_to_come(Instant now) const;
  [[nodiscard]] int blocks_in_last(int waves) const;
  Instant skip_queued(KernelQueue& queue, Instant now, Instant limit, Instant others_known);

  const KernelLog& log_;
  Backlog& backlog_;
  KernelQueue* queue_ = nullptr;
  Instant begin_;
  Instant end_;
  int most_waves_to_come_ = 0;
};

}  // namespace cotenant::sim
