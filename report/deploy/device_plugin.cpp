#include <fmt/format.h>

#include <algorithm>

#include "base/readable.hpp"
#include "report/deploy/formats.hpp"
#include "report/deploy/marks.hpp"
#include "report/deploy/quoting.hpp"

namespace cotenant::deploy {
namespace {

constexpr std::string_view plugin_map = "cotenant-device-plugin";
constexpr std::string_view mig_map = "cotenant-mig-parted";

constexpr std::string_view policies = "clusterpolicies.nvidia.com";

void require_mps_replicas_allowed(const Layout& layout) {
  const Card& card = layout.card;
  if (layout.slots > plugin_mps_replicas) {
    throw InputError(fmt::format("the device plugin allows at most {} replicas under MPS, not {}",
                                 plugin_mps_replicas, layout.slots));
  }
  if (layout.slots <= plugin_mps_replicas_before_turing || card.name.empty() ||
      card.generation >= Generation::turing)
    return;
  throw InputError(
      fmt::format("the device plugin allows at most {} replicas under MPS below compute capability 7.5, and "
                  "this result has {} on a {}{}. "
                  "Run size or plan again, and export that result",
                  plugin_mps_replicas_before_turing, layout.slots, card.name,
                  card.generation ? "" : ", whose generation it does not state"));
}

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
  require_plugin_starts(deployment);
  std::map<std::string, std::string> configs;
  for (const Pool& pool : deployment.pools) configs[config_name(pool.layout)] = config_of(pool.layout);
  return configs;
}

bool uses_mig(const Deployment& deployment) {
  return std::ranges::any_of(deployment.pools,
                             [](const Pool& pool) { return pool.layout.sharing == Sharing::mig; });
}

bool uses_mps(const Deployment& deployment) {
  return std::ranges::any_of(deployment.pools, &Layout::shared_by_mps, &Pool::layout);
}

// Only a count that the user gave comes without a card.
std::vector<std::string> unknown_card_warnings(const Deployment& deployment) {
  const Layout& layout = deployment.pools.front().layout;
  if (!layout.card.name.empty() || !layout.shared_by_mps() ||
      layout.slots <= plugin_mps_replicas_before_turing)
    return {};
  return {
      fmt::format("This needs compute capability 7.5 or later. On an older GPU, such as a V100, the device "
                  "plugin allows at most {} replicas under MPS.",
                  plugin_mps_replicas_before_turing)};
}

// The operator hands its mig.strategy to every node as MIG_STRATEGY, which overrides each entry's
// migStrategy. No one value serves both MIG and MPS, so the policy must have none.
std::string policy_patch(const Deployment& deployment) {
  std::string more;
  if (uses_mig(deployment)) {
    more = fmt::format(R"(, "migManager": {{"config": {{"name": "{}"}}}}, "mig": {{"strategy": null}})",
                       mig_map);
  }
  return fmt::format(
      R"(kubectl patch {}/cluster-policy --type merge -p '{{"spec": {{"devicePlugin": {{"config": {{"name": "{}"}}}}{}}}}}')",
      policies, plugin_map, more);
}

std::string strategy_check(const Deployment& deployment) {
  std::vector<std::string_view> harmful;
  if (uses_mig(deployment)) harmful = {"none", "single"};
  if (uses_mps(deployment)) harmful.emplace_back("mixed");
  if (harmful.empty()) return "";
  return fmt::format(R"(
# A cluster without the GPU Operator has no such policy.
strategy=$(kubectl get {0} -o 'jsonpath={{.items[*].spec.mig.strategy}}' 2>/dev/null || true)
case $strategy in {1})
  cat >&2 <<END
The ClusterPolicy's mig.strategy ($strategy) overrides the configuration of these nodes, so none was labelled. Remove it:
kubectl patch {0}/cluster-policy --type merge -p '{{"spec": {{"mig": {{"strategy": null}}}}}}'
END
  exit 1
esac
)",
                     policies, fmt::join(harmful, " | "));
}

}  // namespace

std::string object_head(std::string_view api_version, std::string_view kind, std::string_view name,
                        const std::optional<std::string>& in_namespace) {
  std::string head = fmt::format("---\napiVersion: {}\nkind: {}\nmetadata:\n  name: {}\n", api_version, kind,
                                 yaml_string(name));
  if (in_namespace) head += fmt::format("  namespace: {}\n", yaml_string(*in_namespace));
  return head;
}

void require_plugin_starts(const Deployment& deployment) {
  require_enforceable(deployment, ClusterPlatform::kubernetes);
  for (const Pool& pool : deployment.pools) {
    if (pool.layout.shared_by_mps()) require_mps_replicas_allowed(pool.layout);
  }
}

ExportedFile device_plugin_config(const Deployment& deployment) {
  const auto configs = configs_of(deployment);
  if (configs.size() > 1) {
    throw InputError(
        fmt::format("the nodes of this plan need {} different configurations, and this file holds "
                    "one; use `cotenant export configmap`",
                    configs.size()));
  }
  return {configs.begin()->second, unknown_card_warnings(deployment)};
}

ExportedFile operator_config_maps(const Deployment& deployment) {
  const std::string in_namespace = deployment.kubernetes_namespace.value_or("gpu-operator");
  std::string text = fmt::format("# Apply this file, and then point the GPU Operator at it:\n#   {}\n",
                                 policy_patch(deployment));
  if (uses_mig(deployment)) {
    text +=
        "# That also removes the policy's MIG strategy, which would override the one in each entry.\n"
        "# Nodes with MIG that are not in this plan then need an entry with their own migStrategy.\n";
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
            entry(mig_parted_config(deployment).text);
  }
  return {text, unknown_card_warnings(deployment)};
}

ExportedFile node_labels(const Deployment& deployment) {
  require_plugin_starts(deployment);
  std::string script = R"(#!/bin/sh
# Gives each node its pool and its configuration.
set -eu
)" + strategy_check(deployment);
  for (const Pool& pool : deployment.pools) {
    const Layout& layout = pool.layout;
    // A node keeps its earlier MIG layout until it is given another.
    const std::string labels = fmt::format(
        "{}={} nvidia.com/device-plugin.config={} nvidia.com/mig.config={}", pool_label, pool.label,
        config_name(layout), layout.sharing == Sharing::mig ? mig_config_name(layout) : "all-disabled");
    script += "\n";
    if (!layout.card.name.empty()) {
      script += fmt::format("# Simulated as {} x {}, with {}\n", layout.gpus, yaml_string(layout.card.name),
                            readable(layout.card.memory));
    }
    for (const std::string& node : pool.nodes) {
      script += fmt::format("kubectl label node {} --overwrite {}\n", shell_word(node), labels);
    }
  }
  return {script};
}

}  // namespace cotenant::deploy
