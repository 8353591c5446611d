#include "orchestrator/card/card_profile.hpp"

#include <cstdlib>

#include "scenario/read_profile.hpp"

namespace cotenant {
namespace {

GpuProfile nearest_built_in(const std::string& name, Generation generation) {
  ProfilePtr nearest;
  const auto distance = [&](const ProfilePtr& profile) {
    return profile->name == name
               ? -1
               : std::abs(static_cast<int>(profile->generation) - static_cast<int>(generation));
  };
  for (const std::string& id : built_in_profiles()) {
    if (ProfilePtr profile = load_profile(id); !nearest || distance(profile) < distance(nearest))
      nearest = profile;
  }
  GpuProfile profile = *nearest;
  if (profile.name != name) {
    profile.provenance.clear();
    profile.mig.clear();
  }
  profile.checked.clear();
  profile.sm_order.clear();
  return profile;
}

}  // namespace

GpuProfile profile_of_card(const GpuProbe& probe) {
  const GpuFacts& gpu = probe.gpu;
  const std::string name = gpu.name.text();
  GpuProfile profile = nearest_built_in(name, probe.generation);
  profile.name = name;
  profile.generation = probe.generation;
  profile.sm_count = gpu.sm_count;
  profile.sm = gpu.sm;
  profile.most_urgent_priority = gpu.most_urgent_priority;
  profile.memory = gpu.memory;
  profile.copy_engines = std::max(gpu.copy_engines, 1);
  profile.slicing.preempts = gpu.preempts;
  for (const char* key :
       {"generation", "sm_count", "most_urgent_priority", "memory", "copy_engines", "slicing.preempts",
        "sm.threads", "sm.blocks", "sm.registers", "sm.shared_memory", "sm.threads_per_block",
        "sm.shared_memory_per_block", "sm.reserved_shared_memory"}) {
    profile.provenance[key] = Provenance::measured;
  }
  for (const char* key : {"sm.shared_memory_unit", "sm.register_unit", "sm.partitions"}) {
    profile.provenance[key] = Provenance::published;
  }
  // The memory in use is all ours only where it is known that there is no other process.
  if (probe.card.processes == 0) {
    profile.context_memory = mebibyte * ((probe.context_memory.count + mebibyte.count - 1) / mebibyte.count);
    profile.provenance["context_memory"] = Provenance::measured;
  }
  return profile;
}

}  // namespace cotenant
