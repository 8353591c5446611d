#pragma once

#include <filesystem>

#include "report/deploy/deployment.hpp"

// From a result's summary.json, or the folder that holds it. These throw an InputError.
namespace cotenant::deploy {

struct Allocation {
  std::string name;
  ClusterPlatform platform = ClusterPlatform::any;
  std::vector<Layout> layouts;
  // A sizing is of one node, and holds for any number of them.
  bool repeats = false;
  std::string basis;  // As in Deployment.
  std::vector<std::string> caveats;
};

// Of a sizing or a plan.
Allocation read_placement(const std::filesystem::path& result);

// Prometheus text for the node exporter's textfile collector. Also of a run or a simulation.
std::string prometheus_metrics(const std::filesystem::path& result);

}  // namespace cotenant::deploy
