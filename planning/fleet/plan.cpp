#include "planning/fleet/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "planning/demand.hpp"
#include "planning/fleet/packing.hpp"
#include "planning/parallel.hpp"

namespace cotenant {
namespace {

// Rough shares of the time, for the progress shown.
constexpr double for_replica_counts = 0.3;
constexpr double for_packing = 0.6;

std::vector<ServiceNeeds> needs_of_all(MixJudge& judge, int threads,
                                       const std::function<void(double)>& on_progress) {
  std::vector<ServiceNeeds> needs(judge.fleet().services.size());
  std::mutex reporting;
  double done = 0;
  parallel_for(needs.size(), threads, [&](std::size_t service) {
    needs[service] = needs_of(judge, static_cast<int>(service));
    const std::scoped_lock lock(reporting);
    on_progress(for_replica_counts * ++done / static_cast<double>(needs.size()));
  });
  return needs;
}

void record(Plan& plan, MixJudge& judge, const Node& node) {
  PlannedNode planned{.type = node.type,
                      .slots = judge.slots_of(node),
                      .scenario = judge.scenario_for(node.type),
                      .trial = judge.trial_of(node)};
  for (const Share& share : node.mix) {
    const Tenant& tenant = planned.scenario.tenants.emplace_back(*judge.tenant_of(node.type, share));
    plan.services[share.service] = {.replicas = share.replicas,
                                    .rate_per_second = rate_of(tenant, plan.fleet.run.duration)};
  }
  configure(planned.scenario, {.platform = plan.fleet.platform}, planned.slots);
  planned.model_error = model_error_of(planned.scenario);
  plan.gpus += plan.fleet.types[node.type].per_node;
  plan.spare_nodes[node.type] = plan.fleet.spare.nodes;
  plan.nodes.push_back(std::move(planned));
}

void add_fleet_warnings(Plan& plan) {
  const Fleet& fleet = plan.fleet;
  plan.warnings = fleet.run.warnings;
  for (const Service& service : fleet.services) {
    if (memory_unknown(service.tenant)) plan.unknown_memory.push_back(service.tenant.name);
  }
  for (const GpuType& type : fleet.types) {
    if (type.slowdown || type.profile->name == fleet.types.front().profile->name) continue;
    plan.warnings.push_back(
        fmt::format("kernels are taken to be as fast on {} as on {}; give it a `slowdown` if they are not",
                    type.name, fleet.types.front().name));
  }
  const auto thin = std::ranges::count_if(
      plan.nodes, [](const PlannedNode& node) { return node.trial.has_too_few_requests(); });
  if (thin > 0) {
    plan.warnings.push_back(
        fmt::format("on {} of the nodes, a service had too few requests for its percentile: fewer than ten "
                    "lie beyond it; raise `duration`",
                    thin));
  }
}

}  // namespace

bool Plan::complete() const {
  return std::ranges::none_of(services,
                              [](const PlannedService& service) { return service.impossible.has_value(); });
}

int Plan::spare_gpus() const {
  int spare = 0;
  for (std::size_t type = 0; type < spare_nodes.size(); ++type)
    spare += spare_nodes[type] * fleet.types[type].per_node;
  return spare;
}

double Plan::spare_cost() const {
  double spare = 0;
  for (std::size_t type = 0; type < spare_nodes.size(); ++type)
    spare += spare_nodes[type] * fleet.types[type].node_cost();
  return spare;
}

Plan plan_fleet(const Fleet& fleet, int threads, const std::function<void(double)>& on_progress) {
  Plan plan{.fleet = fleet, .spare_nodes = std::vector<int>(fleet.types.size())};
  MixJudge judge(fleet);
  std::vector<ServiceNeeds> needs = needs_of_all(judge, threads, on_progress);
  for (const ServiceNeeds& service : needs) plan.services.push_back({.impossible = service.impossible});
  std::erase_if(needs, [](const ServiceNeeds& service) { return service.impossible.has_value(); });
  plan.lower_bound = lower_bound_of(judge, needs);
  plan.baseline = baseline_of(fleet, needs);

  judge.use_threads(threads);
  std::vector<Node> nodes =
      pack(judge, needs, [&](double done) { on_progress(for_replica_counts + for_packing * done); });
  const auto at_the_bound = [&] { return cost_of(fleet, nodes) <= plan.lower_bound.cost * (1 + 1e-9); };
  try {
    if (!at_the_bound()) improve(judge, nodes);
    // Packing chose each count for shared GPUs, and a service that found no company does better with its
    // fewest.
    if (std::vector<Node> own = unshared(judge, needs); cost_of(fleet, own) < cost_of(fleet, nodes))
      nodes = std::move(own);
    plan.optimal = at_the_bound() || search_exhaustively(judge, needs, nodes);
  } catch (const Interrupted&) {
    plan.interrupted = true;
  }

  std::ranges::sort(nodes, {}, [](const Node& node) { return std::tie(node.type, node.mix); });
  for (const Node& node : nodes) record(plan, judge, node);
  plan.cost = cost_of(fleet, nodes);
  plan.mixes_simulated = judge.mixes_simulated();
  add_fleet_warnings(plan);
  return plan;
}

}  // namespace cotenant
