#pragma once

#include <string>

#include "planning/trial.hpp"
#include "report/table.hpp"

// The parts that the terminal forms of `size` and `plan` share.
namespace cotenant {

struct NearestBound {
  const TenantTrial* tenant = nullptr;
  const BoundEstimate* estimate = nullptr;
};

// Of all latency bounds, the one that is nearest to its limit or furthest past it. None if a replica failed.
std::optional<NearestBound> nearest_bound(const Trial& trial);

// "api p99 4.1 ms (3.7 ms to 4.6 ms) of 5 ms". Empty without a bound.
std::string nearest_bound_text(const Trial& trial, bool with_name, bool with_interval);

Cell outcome_cell(const Trial& trial);

// "49 CPU cores", rounded up.
std::string cores_text(double cores);

}  // namespace cotenant
