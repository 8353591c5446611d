#pragma once

#include <memory>
#include <vector>

#include "sim/lone_kernel.hpp"

namespace cotenant::sim {

// Runs the kernels of one hardware context: one process, or all clients of an MPS server.
class Executor {
 public:
  struct Setup {
    const GpuProfile& gpu;
    const KernelLog& log;
    int sm_count = 0;
    bool several_replicas = false;
    bool has_traces = false;
    bool skip_ahead = true;
  };

  explicit Executor(const Setup& setup);

  // The queue has a new run, or its run has been submitted.
  void offer(KernelQueue& queue);
  // Forgets the replica's kernels, running or queued.
  void drop(ReplicaIndex replica, Instant now);

  // From when it has had, or will have, something to run. `never` if it knows of nothing.
  [[nodiscard]] Instant wants_gpu() const { return wants_gpu_; }
  [[nodiscard]] bool mid_kernel() const { return lone_.queue() != nullptr || !scheduler_->empty(); }
  [[nodiscard]] bool has_backlog(Instant now) const { return oldest_known() <= now; }
  [[nodiscard]] Backlog::Period latest_backlog(Instant now) const {
    return backlog_.latest(oldest_known(), now);
  }

  // Runs from `now` and returns the time reached: `limit`, or earlier when a stream has been told of progress
  // or `admission` has ended. With Admission::none it must be in mid-kernel.
  Instant run(Instant now, Instant limit, Admission admission);

  ResidentState suspend(Instant now);
  // Resident blocks go on `lost` behind where they were.
  void resume(Instant now, Duration lost);

  // All the time that it has spent being switched in or out.
  [[nodiscard]] Duration time_switching() const { return time_switching_; }
  void count_switch(Duration time) { time_switching_ += time; }

 private:
  struct Offer {
    KernelQueue* queue = nullptr;
    bool admitted = false;  // The KernelScheduler has its next kernel.
  };

  Instant run_alone(KernelQueue& queue, Instant now, Instant limit, Admission admission);
  Instant run_contended(Instant now, Instant limit, Admission admission);
  // Admits the kernels that are ready, and returns when the next will be.
  Instant admit_ready(Instant now);
  // From when the GPU knows of the oldest kernel that has not started.
  [[nodiscard]] Instant oldest_known(const KernelQueue* apart_from = nullptr) const;
  void hand_over(Instant now);
  // The queue whose next kernel is ready first, of those that have none running.
  Offer* earliest_waiting(const KernelQueue* apart_from = nullptr);
  void report_progress(KernelQueue& queue, Instant now);
  void refresh();

  const KernelLog& log_;
  bool skip_ahead_;
  bool takes_turns_;
  Backlog backlog_;
  LoneKernel lone_;
  std::unique_ptr<KernelScheduler> scheduler_;
  std::vector<Offer> offers_;
  std::vector<KernelQueue*> finished_;
  Instant wants_gpu_ = never;
  Instant suspended_at_;
  Duration time_switching_{};
  Duration refill_{};
};

}  // namespace cotenant::sim
