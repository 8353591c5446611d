#pragma once

#include "scenario/scenario.hpp"

namespace cotenant {

// Visits the steps of one kind in every request of every batch size.
template <typename Kind, typename Visit>
void for_each_step(const Tenant& tenant, Visit visit) {
  for (const Work& work : tenant.work) {
    for (const StepList& request : work.workload->requests) {
      for (const Step& step : request) {
        if (const auto* match = std::get_if<Kind>(&step)) visit(*match);
      }
    }
  }
}

template <typename Visit>
void for_each_kernel(const Tenant& tenant, Visit visit) {
  for_each_step<Launches>(tenant, [&](const Launches& launches) {
    for (const Kernel& kernel : launches.kernels) visit(kernel);
  });
}

template <typename Kind>
bool has_step(const Tenant& tenant) {
  bool found = false;
  for_each_step<Kind>(tenant, [&](const Kind&) { found = true; });
  return found;
}

}  // namespace cotenant
