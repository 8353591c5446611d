#pragma once

#include <vector>

#include "scenario/action.hpp"
#include "scenario/arrival_sequence.hpp"
#include "timeline/sink.hpp"

namespace cotenant {

// "What does this replica do next?": the meaning of a scenario, for the real device and the simulator alike.
// It has no clock and no lock: the caller passes the time, and serialises the calls of a replica's instances.
class Player {
 public:
  // Finished requests go to `sink`. All players of a run get the same `boards`.
  Player(const Scenario& scenario, ReplicaIndex index, Replica replica, const LoadBoards& boards, Sink& sink);

  // `now` is when the instance's previous action was done. An Exit step is the replica's last action, and
  // ends its request.
  Action next(InstanceIndex instance, Instant now);

  // The start of the oldest request that is being served, or `never`.
  [[nodiscard]] Instant oldest_start() const;

  // The requests that count and were due before `now` but have not ended.
  [[nodiscard]] std::int64_t unfinished(Instant now) const;

 private:
  struct Instance {
    std::vector<Instant> batch;  // Due times; empty between requests.
    Instant start;
    const Request* request = nullptr;
    Action action;
  };

  Action begin_batch(Instance& instance, Instant now);
  void end_batch(InstanceIndex index, Instant now);
  void admit_closed_loop(Instant due);
  [[nodiscard]] Instant next_due() const;
  Instant take_due();

  const Scenario* scenario_;
  const Tenant* tenant_;
  ReplicaIndex index_;
  Sink* sink_;
  ArrivalSequence arrivals_;
  Random variation_;
  Duration think_{};
  std::vector<Instance> instances_;
  // A closed loop has one client for each place in a batch of each instance. Sorted due times.
  std::vector<Instant> clients_;
  std::int64_t admitted_ = 0;
  // Taken from the arrivals for the batch that is forming: never more than one batch.
  std::vector<Instant> forming_;
  bool exited_ = false;
};

}  // namespace cotenant
