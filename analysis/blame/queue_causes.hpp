#pragma once

#include <vector>

#include "analysis/blame/felt_delay.hpp"
#include "analysis/roster.hpp"

namespace cotenant::analysis {

// Passes a request's time in its replica's queue on to whoever slowed the requests ahead.
//
// Without neighbours each request would have ended earlier, by its own waits and by what it inherited: its
// lag. The next in the queue would have started earlier by that lag, but not before it was due. So it
// inherits the smaller of the lag and its wait. The rest of its wait is the queue that it would have had
// alone.
class QueueCauses {
 public:
  // Both must outlive this.
  QueueCauses(const Scenario& scenario, const Roster& roster);

  // Fills in `passed_on`. Needs every request of an instance, in the order in which they end.
  void pass_on(BlamedRequest& blamed);

  // No request that is still to come started before this.
  void forget_before(Instant time);

 private:
  struct Lag {
    Instant end;
    Duration length{};
    std::vector<Duration> weights;  // By tenant. Empty if nobody is known to have caused any.
  };

  void inherit(BlamedRequest& blamed, Duration delay, const Lag* ahead) const;
  static void note_lag(const Blame& blame, Duration delay, const Lag* ahead, Lag& lag);

  const Scenario* scenario_;
  const Roster* roster_;
  // By instance, in the order of their ends. Two are enough where a request starts after the last has ended.
  std::vector<std::vector<Lag>> lags_;
  std::vector<FeltDelay> delays_;                   // By instance.
  std::vector<std::vector<Duration>> least_times_;  // By tenant.
};

}  // namespace cotenant::analysis
