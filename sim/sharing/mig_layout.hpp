#pragma once

#include <optional>
#include <vector>

#include "scenario/scenario.hpp"

namespace cotenant::sim {

// For each wanted instance the memory slice at which it starts, or nothing if the card cannot hold them
// together.
std::optional<std::vector<int>> place_mig_instances(const GpuProfile& gpu,
                                                    const std::vector<const MigProfile*>& wanted);

struct MigInstance {
  const MigProfile* profile = nullptr;
  std::vector<ReplicaIndex> replicas;
};

// The instances that a `mig` scenario asks for. Tenants that name no profile get the largest at which all
// fit. Throws an InputError where the card has no such profile or layout.
std::vector<MigInstance> mig_layout(const Scenario& scenario);

}  // namespace cotenant::sim
