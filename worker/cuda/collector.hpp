#pragma once

#include <list>
#include <mutex>
#include <unordered_map>

#include "worker/assignment.hpp"
#include "worker/cuda/copy_timer.hpp"
#include "worker/cuda/submission.hpp"
#include "worker/grid_records.hpp"
#include "worker/outbox.hpp"

namespace cotenant::worker::cuda {

// Turns what the instances submitted, and what the GPU reported of it, into records.
class Collector {
 public:
  // `copy_timer` may be null where no copy is submitted.
  Collector(const Assignment& assignment, Board& board, CopyTimer* copy_timer, Outbox& outbox);

  void submit(Submission submission);

  // Posts the records of the work that has ended. The rest was submitted at the returned time or later.
  Instant collect();
  // Posts the records of the replica's work that ends within `patience`, and forgets the rest.
  void close(ReplicaIndex replica, Duration patience);

 private:
  struct Grid {
    const GridPlan* plan = nullptr;
    Slot slot = 0;
    bool is_child = false;
    bool has_barrier = false;
    std::vector<Gap> gaps;
    std::int64_t notices = 0;
    // Its result has come, and the rest is waited for until then.
    std::optional<HostTime> expected_by;
  };
  struct Pending {
    const Submitter* from = nullptr;
    StreamIndex stream = 0;
    HostTime time;
    Completions after;
    Completion completion;
    std::variant<Grid, Submission::Copied, Submission::Synced> what;
  };

  void admit(Submission& submission);
  Completion add(const Submission& submission, Completions after, decltype(Pending::what) what);
  void note(const GridNotice& notice);
  // True when the work has ended and is done with.
  bool conclude(Pending& work, HostTime pass_began);
  bool conclude_grid(Pending& work, Grid& grid, DeviceTime allowed, HostTime pass_began);
  void post_grid(const Pending& work, Grid& grid, DeviceTime allowed, const GridResult& result);
  void watch_for_an_end();
  void offer(const shm::ClockBound& bound);

  const shm::RunControl* control_;
  Detail detail_;
  Board* board_;
  CopyTimer* copy_timer_;
  Outbox* outbox_;

  std::mutex submitting_;
  std::vector<Submission> submitted_;

  std::mutex collecting_;  // Guards the rest.
  std::vector<Submission> taken_;
  std::list<Pending> pending_;  // In the order of submission.
  std::unordered_map<Slot, Pending*> grids_;
  std::map<shm::ClockBound::Kind, shm::ClockBound> tightest_;
  bool host_sleeps_ = false;  // It did not spin in its latest wait.
};

}  // namespace cotenant::worker::cuda
