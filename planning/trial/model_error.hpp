#pragma once

#include <string>
#include <vector>

#include "scenario/scenario.hpp"

namespace cotenant::planning {

// Stands in where the simulator was never compared with the card.
inline constexpr double assumed_model_error = 0.3;

// How far a simulated latency or throughput may lie from the real one, as a share of the real one.
struct ModelError {
  double relative = assumed_model_error;
  // Why it is only assumed. Empty: it was measured on this model of GPU, in this sharing mode.
  std::string unchecked;
};

ModelError model_error_of(const Scenario& scenario);

// The range of real figures that a simulated one may stand for. One that is 30% too low is exceeded by 43%.
double lowest_real(double simulated, double relative_error);
double highest_real(double simulated, double relative_error);

}  // namespace cotenant::planning
