#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "planning/fleet/search/replica_load.hpp"

namespace cotenant::planning {

// Replicas on one GPU, as sums, so that one replica's neighbours are all of them less itself.
// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector may allocate.
class Crowd {
 public:
  // The GPU as a queue whose customers take turns.
  struct Rivals {
    double contexts = 0;  // How many of them want it at a time.
    double turn = 0;      // How long each then keeps it.
  };

  // For so many parts of the time.
  explicit Crowd(std::size_t parts) : parts_(parts) {}

  [[nodiscard]] std::size_t parts() const { return parts_.size(); }
  [[nodiscard]] int replicas() const { return replicas_; }

  // A negative count takes replicas away.
  void add(const ReplicaLoad& load, int count) {
    replicas_ += count;
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      const double share = load.gpu_share() * load.shape_at(part) * count;
      parts_[part].load += share;
      parts_[part].load_times_turn += share * load.on_gpu / load.turns;
      parts_[part].open_load += load.yields ? 0 : share;
    }
  }

  // As a further replica meets them.
  [[nodiscard]] Rivals rivals_of(const ReplicaLoad& own, std::size_t part) const {
    const Sums& sums = parts_[part];
    const double load = std::max(sums.load, 1e-12);
    const double open_load = sums.open_load + (own.yields ? 0 : own.gpu_share() * own.shape_at(part));
    return {.contexts = std::min<double>(replicas_, load / std::max(0.02, 1 - open_load)),
            .turn = std::max(sums.load_times_turn, 0.0) / load};
  }

 private:
  struct Sums {
    double load = 0;
    double load_times_turn = 0;
    double open_load = 0;  // Of those that do not yield.
  };

  int replicas_ = 0;
  boost::container::small_vector<Sums, 1> parts_;
};

}  // namespace cotenant::planning
