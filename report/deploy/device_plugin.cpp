#include <fmt/core.h>

#include <algorithm>

#include "report/deploy/formats.hpp"
#include "report/deploy/marks.hpp"
#include "report/deploy/quoting.hpp"

namespace cotenant::deploy {
namespace {

constexpr std::string_view plugin_map = "cotenant-device-plugin";
constexpr std::string_view mig_map = "cotenant-mig-parted";

std::string config_name(const Layout& layout) {
  if (layout.sharing == Sharing::mig) return "mig-mixed";
  if (layout.slots < 2) return "unshared";
  return fmt::format("{}-{}", layout.sharing == Sharing::mps ? "mps" : "time-slicing", layout.slots);
}

std::string config_of(const Layout& layout) {
  const bool mig = layout.sharing == Sharing::mig;
  std::string text = fmt::format("version: v1\nflags:\n  migStrategy: {}\n", mig ? "mixed" : "none");
  // Released plugins refuse fewer than two replicas.
  if (mig || layout.slots < 2) return text;
  const bool mps = layout.sharing == Sharing::mps;
  if (mps && layout.slots > plugin_mps_replicas) {
    throw InputError(fmt::format("the device plugin allows at most {} replicas under MPS, not {}",
                                 plugin_mps_replicas, layout.slots));
  }
  return text + fmt::format(R"(sharing:
  {}:
    failRequestsGreaterThanOne: true
    resources:
      - name: nvidia.com/gpu
        replicas: {}
)",
                            mps ? "mps" : "timeSlicing", layout.slots);
}

std::map<std::string, std::string> configs_of(const Deployment& deployment) {
  require_enforceable(deployment, ClusterPlatform::kubernetes);
  std::map<std::string, std::string> configs;
  for (const Pool& pool : deployment.pools) configs[config_name(pool.layout)] = config_of(pool.layout);
  return configs;
}

bool uses_mig(const Deployment& deployment) {
  return std::ranges::any_of(deployment.pools,
                             [](const Pool& pool) { return pool.layout.sharing == Sharing::mig; });
}

}  // namespace

std::string object_head(std::string_view api_version, std::string_view kind, std::string_view name,
                        const std::optional<std::string>& in_namespace) {
  std::string head = fmt::format("---\napiVersion: {}\nkind: {}\nmetadata:\n  name: {}\n", api_version, kind,
                                 yaml_string(name));
  if (in_namespace) head += fmt::format("  namespace: {}\n", yaml_string(*in_namespace));
  return head;
}

std::string device_plugin_config(const Deployment& deployment) {
  const auto configs = configs_of(deployment);
  if (configs.size() > 1) {
    throw InputError(
        fmt::format("the nodes of this plan need {} different configurations, and this file holds "
                    "one; use `cotenant export configmap`",
                    configs.size()));
  }
  return configs.begin()->second;
}

std::string operator_config_maps(const Deployment& deployment) {
  const std::string in_namespace = deployment.kubernetes_namespace.value_or("gpu-operator");
  std::string text =
      fmt::format("# Set devicePlugin.config.name to {} in the GPU Operator's ClusterPolicy.\n", plugin_map);
  if (uses_mig(deployment)) {
    text += fmt::format("# Set migManager.config.name to {}, and mig.strategy to mixed.\n", mig_map);
  }
  text += "# A node takes the entry that its label nvidia.com/device-plugin.config names.\n";
  // The cluster keeps only the comments within an entry.
  const auto entry = [&](const std::string& file) { return indented(with_basis(file, deployment.basis), 4); };
  text += object_head("v1", "ConfigMap", plugin_map, in_namespace) + "data:\n";
  for (const auto& [name, config] : configs_of(deployment)) {
    text += fmt::format("  {}: |\n{}", name, entry(config));
  }
  if (uses_mig(deployment)) {
    text += object_head("v1", "ConfigMap", mig_map, in_namespace) + "data:\n  config.yaml: |\n" +
            entry(mig_parted_config(deployment));
  }
  return text;
}

std::string node_labels(const Deployment& deployment) {
  require_enforceable(deployment, ClusterPlatform::kubernetes);
  std::string script = R"(#!/bin/sh
# Gives each node its pool and its configuration.
set -eu
)";
  for (const Pool& pool : deployment.pools) {
    const Layout& layout = pool.layout;
    std::string labels =
        fmt::format("{}={} nvidia.com/device-plugin.config={}", pool_label, pool.label, config_name(layout));
    if (layout.sharing == Sharing::mig) labels += " nvidia.com/mig.config=" + mig_config_name(layout);
    script += "\n";
    if (!layout.gpu_name.empty())
      script += fmt::format("# {} x {}\n", layout.gpus, yaml_string(layout.gpu_name));
    for (const std::string& node : pool.nodes) {
      script += fmt::format("kubectl label node {} --overwrite {}\n", shell_word(node), labels);
    }
  }
  return script;
}

}  // namespace cotenant::deploy
