#include <fmt/core.h>

#include "report/deploy/manifest.hpp"

namespace cotenant::deploy {
namespace {

std::string affinity_for(const Pool& pool) {
  std::string text = fmt::format(R"(affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - {{key: {}, operator: In, values: ["{}"]}}
)",
                                 pool_label, pool.label);
  if (pool.layout.bound_to_node() && pool.layout.sharing != Sharing::mig) {
    text += fmt::format(
        R"(            # With another number of GPUs, pods could meet in mixes that were not simulated.
            - {{key: nvidia.com/gpu.count, operator: In, values: ["{}"]}}
)",
        pool.layout.gpus);
  }
  return text;
}

}  // namespace

// A terminating pod keeps its slot, so its successor waits for it and a rolling update is safe.
ExportedFile plugin_workloads(const Deployment& deployment) {
  require_plugin_starts(deployment);
  Manifest manifest(deployment, "# The nodes need the labels of `cotenant export node-labels`.\n");
  for (const Pool& pool : deployment.pools) {
    for (const Resident& resident : pool.layout.residents) {
      const std::string resource =
          pool.layout.sharing == Sharing::mig ? "mig-" + resident.mig_profile : "gpu";
      manifest.add_pods(pool.layout, resident,
                        {.place = pool.label,
                         .count = pool.replicas_of(resident),
                         .in_spec = affinity_for(pool),
                         .in_resources = fmt::format("limits:\n  nvidia.com/{}: 1\n", resource)});
    }
  }
  return manifest.file();
}

}  // namespace cotenant::deploy
