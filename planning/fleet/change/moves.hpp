#pragma once

#include <set>

#include "planning/fleet/change/layout.hpp"
#include "planning/fleet/mix_judge.hpp"

namespace cotenant::planning {

struct Route {
  std::vector<Move> moves;
  // Where replicas block each other in a ring, and none may stop: the further node on which one of them
  // waits.
  std::optional<std::string> lay_by;
  bool has_detours = false;  // Some replica takes two moves.
  bool is_possible = true;   // False if no GPU is left for that.
};

// The moves from one layout to the other. In this order no node holds more than it has room for, and no
// service has fewer than its `min_replicas`, or than it had if that was less. The nodes `to_empty` lose all
// their replicas before they get any.
Route route_between(const Layout& present, const Layout& planned, const std::set<std::string>& to_empty,
                    const MixJudge& judge);

}  // namespace cotenant::planning
