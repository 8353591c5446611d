#pragma once

#include <span>

#include "planning/trial/effort.hpp"

namespace cotenant::planning {

// The tenants' indices, sorted by what they do. Names and the order in the file count only among equals.
std::vector<std::size_t> order_by_content(std::span<const Tenant> tenants);

// The trial of the scenario at the worst of what its file leaves open.
Trial worst_case(const Scenario& scenario, const Criteria& criteria, const Effort& effort);

}  // namespace cotenant::planning
