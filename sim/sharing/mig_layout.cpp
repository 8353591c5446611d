#include "sim/sharing/mig_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/readable.hpp"

namespace cotenant::sim {
namespace {

bool place_from(const std::vector<const MigProfile*>& wanted, std::uint64_t taken, std::vector<int>& starts) {
  if (starts.size() == wanted.size()) return true;
  const MigProfile& profile = *wanted[starts.size()];
  for (const int start : profile.starts) {
    const std::uint64_t slices = ((std::uint64_t{1} << profile.memory_slices) - 1) << start;
    if ((taken & slices) != 0) continue;
    starts.push_back(start);
    if (place_from(wanted, taken | slices, starts)) return true;
    starts.pop_back();
  }
  return false;
}

const MigProfile* profile_named(const Tenant& tenant, const GpuProfile& gpu) {
  if (tenant.mig_profile.empty()) return nullptr;
  const auto found = std::ranges::find(gpu.mig, tenant.mig_profile, &MigProfile::name);
  if (found != gpu.mig.end()) return &*found;
  std::string known;
  for (const MigProfile& profile : gpu.mig) known += (known.empty() ? "" : ", ") + profile.name;
  throw InputError(
      {tenant.where.file, tenant.where.line, "mig"},
      fmt::format("the {} has no MIG profile '{}'; it has {}", gpu.name, tenant.mig_profile, known));
}

std::vector<MigInstance> instances_asked_for(const Scenario& scenario) {
  std::vector<MigInstance> instances;
  std::map<std::string, std::size_t> labelled;
  ReplicaIndex index = 0;
  for (const Replica& replica : replicas_of(scenario)) {
    const Tenant& tenant = scenario.tenants[replica.tenant];
    const std::size_t place = tenant.mig_instance.empty()
                                  ? instances.size()
                                  : labelled.try_emplace(tenant.mig_instance, instances.size()).first->second;
    if (place == instances.size()) instances.emplace_back();
    MigInstance& instance = instances[place];
    if (const MigProfile* profile = profile_named(tenant, *scenario.gpu)) {
      if (instance.profile != nullptr && instance.profile != profile) {
        throw InputError(
            {tenant.where.file, tenant.where.line, "mig"},
            fmt::format("instance '{}' is a {} for another tenant; name the same profile for both",
                        tenant.mig_instance, instance.profile->name));
      }
      instance.profile = profile;
    }
    instance.replicas.push_back(index++);
  }
  return instances;
}

}  // namespace

std::optional<std::vector<int>> place_mig_instances(const GpuProfile& gpu,
                                                    const std::vector<const MigProfile*>& wanted) {
  int compute_slices = 0;
  for (const MigProfile& profile : gpu.mig) compute_slices = std::max(compute_slices, profile.compute_slices);
  for (const MigProfile* profile : wanted) compute_slices -= profile->compute_slices;
  std::vector<int> starts;
  if (compute_slices < 0 || !place_from(wanted, 0, starts)) return std::nullopt;
  return starts;
}

std::vector<MigInstance> mig_layout(const Scenario& scenario) {
  const GpuProfile& gpu = *scenario.gpu;
  const Location sharing{.file = scenario.file, .key = "sharing"};
  if (gpu.mig.empty())
    throw InputError(sharing, fmt::format("the {} has no MIG; use time-slicing or mps", gpu.name));

  std::vector<MigInstance> instances = instances_asked_for(scenario);
  std::vector<const MigProfile*> largest_first;
  largest_first.reserve(gpu.mig.size());
  for (const MigProfile& profile : gpu.mig) largest_first.push_back(&profile);
  std::ranges::sort(largest_first, std::greater{},
                    [](const MigProfile* profile) { return std::pair(profile->sms, profile->memory); });

  for (const MigProfile* fallback : largest_first) {
    std::vector<const MigProfile*> wanted;
    wanted.reserve(instances.size());
    for (const MigInstance& instance : instances)
      wanted.push_back(instance.profile ? instance.profile : fallback);
    if (!place_mig_instances(gpu, wanted)) continue;
    for (std::size_t index = 0; index < instances.size(); ++index) instances[index].profile = wanted[index];
    return instances;
  }
  throw InputError(sharing,
                   fmt::format("the {} cannot hold these {} together; use fewer replicas, smaller profiles, "
                               "or let tenants share one with `mig: {{profile: ..., instance: NAME}}`",
                               gpu.name, counted(std::ssize(instances), "MIG instance")));
}

}  // namespace cotenant::sim
