#pragma once

#include <string>
#include <vector>

#include "report/deploy/deployment.hpp"

// Each gives one file, or throws an InputError if that system cannot hold the deployment.
namespace cotenant::deploy {

struct ExportedFile {
  std::string text;
  std::vector<std::string> warnings;
};

// The node label that ties pods to their pool.
inline constexpr std::string_view pool_label = "cotenant/pool";

// Throws an InputError if the device plugin would refuse a node's configuration, or run it differently.
void require_plugin_starts(const Deployment& deployment);

// NVIDIA's Kubernetes device plugin: its configuration file, and the ConfigMaps of the GPU Operator.
ExportedFile device_plugin_config(const Deployment& deployment);
ExportedFile operator_config_maps(const Deployment& deployment);
// A shell script that gives each node its pool and its configuration.
ExportedFile node_labels(const Deployment& deployment);

// Deployments, which ask the device plugin for slots or the DRA driver for claims.
ExportedFile plugin_workloads(const Deployment& deployment);
ExportedFile dra_workloads(const Deployment& deployment);

ExportedFile mig_parted_config(const Deployment& deployment);
// The name of a MIG layout in that file.
std::string mig_config_name(const Layout& layout);

ExportedFile gres_conf(const Deployment& deployment);
ExportedFile slurm_conf(const Deployment& deployment);

// The first lines of a Kubernetes object.
std::string object_head(std::string_view api_version, std::string_view kind, std::string_view name,
                        const std::optional<std::string>& in_namespace);

}  // namespace cotenant::deploy
