#pragma once

#include <functional>

#include "planning/fleet/lower_bound.hpp"
#include "planning/trial/model_error.hpp"

// How many GPUs a fleet needs, and who goes where.
namespace cotenant::planning {

struct PlannedNode {
  int type = 0;
  int slots = 1;  // Per GPU.
  // Its tenants, with their replicas on this node, as the platform sets them up.
  Scenario scenario;
  Trial trial;
  ModelError model_error;
};

struct PlannedService {
  int replicas = 0;
  std::optional<double> rate_per_second;  // Of one replica, with the spare demand.
  std::optional<Miss> impossible;         // It then has no replicas and no place.
};

struct Plan {
  Fleet fleet;
  std::vector<PlannedService> services;
  std::vector<PlannedNode> nodes;
  // These four leave out the spare nodes.
  int gpus = 0;
  double cost = 0;
  LowerBound lower_bound;
  Baseline baseline;
  std::vector<int> spare_nodes;  // By type.
  // No placement is cheaper: it meets the lower bound, or all were tried.
  bool optimal = false;
  // The search was cut short; the plan holds, but may not be the best that it would have found.
  bool interrupted = false;
  std::size_t mixes_simulated = 0;
  std::vector<std::string> warnings;

  [[nodiscard]] bool complete() const;
  [[nodiscard]] double cpu_cores() const;
  [[nodiscard]] int spare_gpus() const;
  [[nodiscard]] double spare_cost() const;
  // As shares of the lower bound and of the baseline.
  [[nodiscard]] double gap() const { return nodes.empty() ? 0 : cost / lower_bound.cost - 1; }
  [[nodiscard]] double saving() const { return nodes.empty() ? 0 : 1 - cost / baseline.cost; }
};

// Throws Interrupted if that comes before there is any plan. Calls `on_progress` from one thread at a time.
Plan plan_fleet(const Fleet& fleet, int threads, const std::function<void(double)>& on_progress);

}  // namespace cotenant::planning
