#pragma once

#include "planning/fleet/change/moves.hpp"

// A GPU gets other MIG instances only while nothing runs on it.
namespace cotenant::planning {

// The replicas of a present node whose instances have become too small.
std::vector<Fault> outgrown_instances(const Placed& present, MixJudge& judge);

// Gives each planned node its present instances where it can keep them, and returns the nodes that cannot.
// `retirements` are the stops of services that the layouts lack.
std::set<std::string> keep_instances(Layout& planned, const Layout& present,
                                     const std::vector<Move>& retirements, MixJudge& judge);

}  // namespace cotenant::planning
