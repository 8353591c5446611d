#pragma once

#include <functional>

#include "planning/fleet/replica_choice.hpp"

// The searches for a placement. Every node that they return has passed a full trial.
namespace cotenant::planning {

double cost_of(const Fleet& fleet, const std::vector<Node>& nodes);

// Fills one node after another, starting with the services that can bear the least delay.
std::vector<Node> pack(MixJudge& judge, const std::vector<ServiceNeeds>& needs,
                       const std::function<void(double)>& on_progress);

// One GPU for each replica, with as few replicas as that takes, on the type where it costs least.
std::vector<Node> unshared(MixJudge& judge, const std::vector<ServiceNeeds>& needs);

// Empties light nodes into the others, and moves mixes to cheaper types. `nodes` is a valid plan at all
// times.
void improve(MixJudge& judge, std::vector<Node>& nodes);

// How many replicas above the fewest the exhaustive search tries for a service.
inline constexpr int extra_replicas_searched = 2;

// Replaces `nodes` with a cheapest placement of all. False, and nothing done, if there are too many to try.
bool search_exhaustively(MixJudge& judge, const std::vector<ServiceNeeds>& needs, std::vector<Node>& nodes);

}  // namespace cotenant::planning
