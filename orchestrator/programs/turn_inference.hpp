#pragma once

#include <map>
#include <set>

#include "timeline/sink.hpp"

namespace cotenant {

// Finds the turns of contexts that share a GPU by time slicing, where some are seen only from the start of
// each kernel to its end. Such kernels seem to overlap, but only one context runs at a time, and it is known
// which did at each start and each end. So a kernel was preempted if it encloses a start or an end of
// another's. When that happened is not known: the time between two sightings is divided among those who can
// have had it.
class TurnInference {
 public:
  explicit TurnInference(Sink& sink) : sink_(&sink) {}

  // From start to end of one kernel. It goes to the sink in the pieces in which it ran.
  void add_span(const ExecutionRecord& span);
  // A stretch that is known exactly, and that the sink gets from elsewhere.
  void add_exact(const ExecutionRecord& stretch);
  // Nothing still to be added reaches back before `time`. Returns the same for what the sink is still to get.
  Instant advance(Instant time);
  // Whether the sink is still to get a piece of this replica.
  [[nodiscard]] bool holds_back(ReplicaIndex replica) const;

 private:
  struct Sighting {
    ExecutionRecord record;
    bool begins = false;
    bool exact = false;
  };
  // A replica that is in the middle of a kernel.
  struct Open {
    int kernels = 0;
    ExecutionRecord piece;
  };

  void see(Instant time, const Sighting& sighting);
  void divide_gap(Instant until, ReplicaIndex next);
  void give_turn(ReplicaIndex replica, Instant from);
  void take_turn_away(Instant time);

  Sink* sink_;
  std::multimap<Instant, Sighting> sightings_;
  std::multiset<Instant> queued_since_;  // Of the spans whose beginning is still to be seen.
  std::map<ReplicaIndex, Open> open_;
  int exact_stretches_ = 0;  // Under way.
  ReplicaIndex holder_ = -1;
  Instant last_seen_;
};

}  // namespace cotenant
