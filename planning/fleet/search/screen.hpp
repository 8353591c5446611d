#pragma once

#include <boost/container/small_vector.hpp>

#include "planning/fleet/search/crowd.hpp"

namespace cotenant::planning {

// Guesses in well under a microsecond how a mix will fare, from a queueing formula that it scales to each
// service by the simulations so far. It only chooses what is simulated, and accepts nothing. Several threads
// may ask it at once.
class Screen {
 public:
  Screen(MixJudge& judge, Margin margin);

  // Makes the replicas of these services and counts known, with a trial of each alone.
  void admit(const std::vector<Share>& shares, int threads);
  // Null where it does not hold even alone.
  [[nodiscard]] const ReplicaLoad* load(int type, const Share& share) const;

  // How far the node has come from empty to full, where 1 is a strain of `limit` or no room left.
  [[nodiscard]] double fullness(const Node& node, double limit) const;

  // `strains` are by share. A full trial has more `weight` than a glance.
  void learn(const Node& node, const std::vector<Strain>& strains, double weight);

 private:
  // The mean, in logarithms, of the simulated growth over the formula's.
  struct Lesson {
    double sum = 0;
    double weight = 0;
  };
  struct Lessons {
    Lesson latency;
    Lesson pace;
  };
  struct Known {
    std::vector<std::pair<int, std::optional<ReplicaLoad>>> by_count;
    Lessons lessons;
    Strain factor{1, 1};
  };
  // Allocating them would take longer than the formula.
  using Loads = boost::container::small_vector<std::pair<const ReplicaLoad*, int>, 16>;

  // Empty if one of them does not hold alone.
  [[nodiscard]] Loads loads_of(const Node& node) const;
  [[nodiscard]] static Crowd crowd_of(const Loads& loads);
  // On the worst GPU of the node for that share. `all` is the crowd of all the loads.
  [[nodiscard]] Crowd neighbours_of(const Node& node, const Loads& loads, Crowd all, std::size_t index) const;
  // By what part of itself each of its strains grows, as the formula has it.
  [[nodiscard]] Strain growth_of(int type, const ReplicaLoad& own, const Crowd& neighbours) const;

  MixJudge& judge_;
  Margin margin_;
  std::vector<std::vector<Known>> known_;  // By type and service.
  std::vector<Lessons> by_type_;
};

}  // namespace cotenant::planning
