#pragma once

#include <string>
#include <vector>

#include "scenario/scenario.hpp"
#include "timeline/origin.hpp"

namespace cotenant::analysis {

// The settings behind a run's figures that its card and sharing mode do not tell, each in a few words:
// "api on MIG 1g.10gb".
std::vector<std::string> conditions_of(const Scenario& scenario, Source source);

}  // namespace cotenant::analysis
