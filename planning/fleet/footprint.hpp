#pragma once

#include "planning/fleet/fleet.hpp"

namespace cotenant::planning {

// The least that a tenant's replicas together take of a GPU, whoever their neighbours are, in GPUs.
struct Footprint {
  double time = 0;
  double memory = 0;
  double clients = 0;  // MPS clients or MIG slices.

  Footprint& operator+=(const Footprint& other);
  [[nodiscard]] double largest() const;
};

Footprint footprint_of(const Tenant& tenant, const GpuType& type, const Scenario& run);

}  // namespace cotenant::planning
