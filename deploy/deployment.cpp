#include "deploy/deployment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "deploy/quoting.hpp"

namespace cotenant::deploy {
namespace {

std::optional<std::string> obstacle(const Layout& layout, planning::ClusterPlatform sized_for,
                                    planning::ClusterPlatform platform) {
  if (auto reason = planning::unsupported(platform, layout.sharing, layout.time_slice)) return reason;
  if (std::ranges::any_of(layout.tenants, [](const Resident& one) { return one.mig_instance.has_value(); })) {
    return "replicas that share one MIG instance cannot be kept to it; give each an instance of its own";
  }
  if (planning::divides_equally(platform, layout.sharing) && layout.slots > 1 && sized_for != platform) {
    return "the device plugin gives each MPS client an equal part of the threads and memory, and this result "
           "was simulated without that";
  }
  if (platform == planning::ClusterPlatform::dra && layout.gpus > 1 && layout.bound_to_node() &&
      !mode_of(layout.sharing).partitions) {
    return "this result leaves open which of a node's GPUs a replica gets, and a claim must name one";
  }
  return std::nullopt;
}

}  // namespace

std::vector<Pool> pools_of(const std::string& name, const std::vector<Layout>& layouts,
                           const std::vector<std::string>& nodes) {
  std::vector<Pool> pools;
  for (std::size_t index = 0; index < layouts.size(); ++index) {
    const Layout& layout = layouts[index];
    const auto alike = [&](const Pool& one) { return one.layout.setup() == layout.setup(); };
    auto pool = layout.bound_to_node() ? pools.end() : std::ranges::find_if(pools, alike);
    if (pool == pools.end()) {
      pool = pools.insert(
          pool, {.label = fmt::format("{}-{}", identifier(name), pools.size() + 1), .layout = layout});
    }
    pool->nodes.push_back(nodes.at(index));
  }
  return pools;
}

void require_enforceable(const Deployment& deployment, planning::ClusterPlatform platform) {
  for (const Pool& pool : deployment.pools) {
    if (const auto reason = obstacle(pool.layout, deployment.sized_for, platform)) {
      throw InputError(
          fmt::format("this result cannot be deployed as simulated: {}. Use `--platform {}` with "
                      "size, or `platform: {}` in a fleet, and export that result",
                      *reason, to_string(platform), to_string(platform)));
    }
  }
}

std::string with_basis(std::string text, std::string_view basis) {
  const std::size_t top = text.starts_with("#!") ? text.find('\n') + 1 : 0;
  return text.insert(top, fmt::format("{} from {}.\n", basis_mark, basis));
}

std::map<std::string, int> mig_instances(const Layout& layout) {
  std::map<std::string, int> instances;
  std::set<std::string> shared;
  const int gpus = layout.occupied_gpus();
  for (const Resident& resident : layout.tenants) {
    if (!resident.mig_instance) {
      instances[*resident.mig_profile] += (resident.replicas + gpus - 1) / gpus;
    } else if (shared.insert(*resident.mig_instance).second) {
      ++instances[*resident.mig_profile];
    }
  }
  return instances;
}

}  // namespace cotenant::deploy
