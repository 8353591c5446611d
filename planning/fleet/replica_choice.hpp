#pragma once

#include "planning/fleet/mix_judge.hpp"

namespace cotenant::planning {

// What one service needs, found before any is placed.
struct ServiceNeeds {
  int service = 0;
  // By GPU type: the fewest replicas that hold its SLO, each on a GPU of its own.
  std::vector<std::optional<int>> fewest;
  std::optional<Miss> impossible;  // Set if no type will do.
  // The count that promises the lowest cost on shared GPUs, and what one replica may then cost.
  int replicas = 0;
  double replica_cost = 0;
  // How much later its requests may be than they are alone.
  Duration slack = Duration::max();
};

ServiceNeeds needs_of(MixJudge& judge, int service);

// The type on which the service costs least with a GPU for each replica.
int cheapest_type_alone(const Fleet& fleet, const ServiceNeeds& needs);

}  // namespace cotenant::planning
