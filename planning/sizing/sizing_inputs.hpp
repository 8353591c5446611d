#pragma once

#include "scenario/scenario.hpp"

namespace cotenant::planning {

// What the file leaves out, if without it a count of replicas is a guess.
std::optional<std::string> lack_for_sizing(const Tenant& tenant);

// Throws that as an InputError. A program gets the memory of its recording, which only a real run leaves to
// it.
void complete_for_sizing(Tenant& tenant);

}  // namespace cotenant::planning
