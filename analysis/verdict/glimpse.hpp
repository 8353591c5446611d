#pragma once

#include <vector>

#include "analysis/stretch.hpp"
#include "analysis/summary.hpp"

namespace cotenant::analysis {

// Keeps who held the GPU for a moment: from the first wait after the warm-up, or else from the warm-up.
class Glimpse {
 public:
  Glimpse(std::size_t replicas, Instant warm) : warm_(warm), latest_(replicas) {}

  // In the order in which they begin.
  void add(const Stretch& stretch, bool waited) {
    if (stretch.end > warm_ && (!contended_ || std::ssize(holds_) < most_glimpsed_holds))
      keep(stretch, waited);
  }

  [[nodiscard]] const std::vector<Hold>& holds() const { return holds_; }

 private:
  void keep(const Stretch& stretch, bool waited);

  Instant warm_;
  bool contended_ = false;
  std::vector<Hold> latest_;  // By replica.
  std::vector<Hold> holds_;
};

}  // namespace cotenant::analysis
