#pragma once

#include <optional>
#include <vector>

#include "analysis/blame/blamer.hpp"
#include "analysis/verdict/glimpse.hpp"
#include "analysis/verdict/turns.hpp"

namespace cotenant::analysis {

// Who held the GPU and who waited: hands each stretch, in the order in which they begin, to the analyses that
// need it.
class Contention {
 public:
  // The roster must outlive this.
  Contention(const Scenario& scenario, const Roster& roster);
  Contention(const Contention&) = delete;
  Contention& operator=(const Contention&) = delete;

  void add(Stretch stretch);
  // No stretch that begins before `time` is still to come.
  void advance(Instant time);
  void forget_before(Instant time);

  [[nodiscard]] Blamer& blamer() { return blamer_; }
  [[nodiscard]] Verdict verdict() const { return turns_.verdict(card()); }
  [[nodiscard]] Duration held_by(ReplicaIndex replica) const { return card().held_by(replica); }
  [[nodiscard]] const std::vector<Hold>& glimpse() const { return glimpse_.holds(); }

 private:
  [[nodiscard]] const Occupancy& card() const { return occupancies_.back(); }

  const Roster* roster_;
  // One for each partition and, where there are several, a last one for the whole card.
  std::vector<Occupancy> occupancies_;
  Turns turns_;
  Blamer blamer_;
  Glimpse glimpse_;
};

}  // namespace cotenant::analysis
