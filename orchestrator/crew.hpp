#pragma once

#include "orchestrator/inbox.hpp"
#include "orchestrator/run.hpp"
#include "orchestrator/supervisor.hpp"
#include "worker/device.hpp"

namespace cotenant {

// The workers of one run, on either device: their memory, their processes, their records and their fates.
class Crew {
 public:
  struct Setup {
    worker::OpenContext* open_context = nullptr;
    GpuChoice gpu;
    int card_sms = 0;
    std::vector<Environment> environments;  // By replica, or empty.
    const MpsDaemon* mps = nullptr;
    // The life of a `command` tenant's worker. Without it, such a tenant plays its workload.
    std::function<void(const worker::Assignment&)> run_program;
  };

  // Forks the workers: one for each replica, or one for all under `one-process`.
  Crew(const Scenario& scenario, const RunOptions& options, const Setup& setup, NameTable& names, Sink& sink);

  // Returns when each worker is at the start barrier or gone, or on an interrupt. Throws what a worker
  // refused.
  void await_ready();

  // Looks after the processes, and reads all rings or one.
  void tend();
  void read(shm::WorkerIndex worker);

  [[nodiscard]] bool has_ended(ReplicaIndex replica) const;
  // The last record of a replica that has ended. A failure is noted, and one without a time gets `now`.
  ExitRecord conclude(ReplicaIndex replica, Instant now);
  // One step of a run in real time: tends the workers, and concludes and removes the replicas that have
  // ended.
  void advance(std::vector<ReplicaIndex>& running);
  // Once every replica has ended. Returns when no worker is left.
  void dismiss();

  [[nodiscard]] int size() const { return workers_.back() + 1; }
  [[nodiscard]] shm::WorkerIndex worker_of(ReplicaIndex replica) const { return workers_[replica]; }
  [[nodiscard]] const shm::Segment& segment() const { return segment_; }
  [[nodiscard]] Supervisor& supervisor() { return supervisor_; }
  [[nodiscard]] Inbox& inbox() { return inbox_; }
  [[nodiscard]] const std::vector<Failure>& failures() const { return failures_; }

 private:
  void note_stage(std::string_view stage) const;
  [[nodiscard]] bool has_failed(shm::WorkerIndex worker) const;
  void take_in(shm::WorkerIndex worker);
  [[nodiscard]] std::int64_t owed_by(ReplicaIndex replica) const;

  HostTime began_ = HostClock::now();
  const Scenario* scenario_;
  Sink* sink_;
  RunOptions options_;
  std::vector<Replica> replicas_;
  std::vector<shm::WorkerIndex> workers_;  // By replica.
  shm::Segment segment_;
  serving::LoadBoards boards_;
  Inbox inbox_;
  Supervisor supervisor_;
  std::vector<bool> read_to_the_end_;  // By worker: it had died before its ring was last read.
  std::vector<Failure> failures_;
  bool runs_programs_;
};

}  // namespace cotenant
