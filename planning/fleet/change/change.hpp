#pragma once

#include <set>

#include "planning/fleet/change/present.hpp"

namespace cotenant::planning {

// What a plan does to the present placement.
struct Change {
  struct Alternative {
    int moves = 0;
    int gpus = 0;
    double cost = 0;
  };

  Present present;
  int gpus = 0;  // That are in use now.
  double cost = 0;
  std::vector<Fault> faults;
  std::vector<Move> moves;
  std::optional<std::string> lay_by;
  std::set<std::string> repartitioned;  // The nodes that get other MIG instances.
  // Why no moves are given although the present does not hold, or empty.
  std::string withheld;
  std::vector<Alternative> more_moves;  // Ever cheaper.
};

}  // namespace cotenant::planning
