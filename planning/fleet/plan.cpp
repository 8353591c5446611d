#include "planning/fleet/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/interrupt.hpp"
#include "planning/fleet/change/replan.hpp"
#include "planning/fleet/fleet_warnings.hpp"
#include "planning/fleet/shortfall.hpp"
#include "planning/trial/guess_runs.hpp"
#include "planning/trial/worst_case.hpp"
#include "workloads/demand.hpp"

namespace cotenant::planning {
namespace {

// Rough shares of the time, for the progress shown.
constexpr double for_replica_counts = 0.15;
constexpr double for_search = 0.7;

// Ties in the search go by the order of the services, so the search has an order that the file cannot change.
class SearchOrder {
 public:
  explicit SearchOrder(const Fleet& fleet) : sorted_(fleet) {
    std::vector<Tenant> tenants;
    tenants.reserve(fleet.services.size());
    for (const Service& service : fleet.services) tenants.push_back(service.tenant);
    places_ = order_by_content(tenants);
    for (std::size_t index = 0; index < places_.size(); ++index)
      sorted_.services[index] = fleet.services[places_[index]];
  }

  [[nodiscard]] const Fleet& sorted() const { return sorted_; }
  [[nodiscard]] int place_in_file(int service) const { return static_cast<int>(places_[service]); }

 private:
  Fleet sorted_;
  std::vector<std::size_t> places_;
};

void record(Plan& plan, MixJudge& judge, const SearchOrder& order, const Placed& placed) {
  const Node& node = placed.node;
  PlannedNode planned{.site = placed.site,
                      .type = node.type,
                      .slots = judge.slots_of(node),
                      .scenario = judge.scenario_for(node.type),
                      .trial = judge.trial_of(node, plan.fleet.margin)};
  Mix mix = node.mix;
  std::ranges::sort(mix, {}, [&](const Share& share) { return order.place_in_file(share.service); });
  const std::vector<TenantTrial> outcomes = std::exchange(planned.trial.tenants, {});
  for (const Share& share : mix) {
    const Tenant& tenant = planned.scenario.tenants.emplace_back(*judge.tenant_of(node.type, share));
    planned.trial.tenants.push_back(*std::ranges::find(outcomes, tenant.name, &TenantTrial::name));
    plan.services[order.place_in_file(share.service)] = {.replicas = share.replicas,
                                                         .rate_per_second = workloads::rate_of(tenant)};
  }
  state_shares(planned.scenario, judge.engine_shares_of(node));
  configure(planned.scenario, {.platform = plan.fleet.platform}, planned.slots);
  for (std::size_t index = 0; index < mix.size(); ++index) {
    if (const auto kept = placed.instances.find(mix[index].service); kept != placed.instances.end())
      planned.scenario.tenants[index].mig_profile = kept->second;
  }
  planned.model_error = stated_model_error(planned.scenario);
  plan.spare_nodes[node.type] = plan.fleet.spare.nodes;
  plan.nodes.push_back(std::move(planned));
}

// For the node whose guesses leave most open.
void find_next_measurement(Plan& plan) {
  const auto doubt = [](const PlannedNode& node) {
    return has_guesses(node.scenario) ? node.model_error.relative.tail : 0;
  };
  const auto node = std::ranges::max_element(plan.nodes, {}, doubt);
  if (node != plan.nodes.end() && doubt(*node) > 0)
    node->model_error = stated_model_error(node->scenario, nullptr, Narrowings::found);
}

// The search's own bound knows about latency, but only of the mixes that it thought of.
void tighten_bound(Plan& plan, const Planner::Fresh& fresh) {
  const Fleet& fleet = plan.fleet;
  const double cost = cost_of(fresh.layout, fleet);
  plan.proven_cost = fresh.optimal ? cost : plan.lower_bound.cost;
  const auto [cheapest, dearest] = std::ranges::minmax(fleet.types, {}, &GpuType::machine_cost);
  const double step = cheapest.machine_cost();
  const double relaxed = step == dearest.machine_cost() ? step * std::ceil(fresh.relaxed_cost / step - 1e-6)
                                                        : fresh.relaxed_cost;
  const double bound = fresh.optimal ? cost : std::min(relaxed, cost);
  if (bound * cheaper_by > plan.lower_bound.cost) plan.lower_bound = {bound, "mixes"};
}

Optimistic optimistic_answer(const Plan& plan, MixJudge& judge, int threads) {
  const Fleet& fleet = judge.fleet();
  Planner planner(judge, Margin::optimistic, {}, threads, [](double) {});
  const double floor = lower_bound_of(judge, planner.possible_needs()).cost;
  Optimistic answer{plan.gpus, plan.cost};
  if (plan.cost * cheaper_by <= floor) return answer;
  if (fleet.services.size() > Search::few_services) {
    const Search::Estimate estimate = planner.estimate();
    // Whole nodes cost it as much as they cost this plan.
    const double whole = plan.cost / plan.lower_bound.cost;
    answer = {static_cast<int>(std::ceil(estimate.gpus * whole)), estimate.cost * whole, true};
    if (!fleet.types.front().price) answer.cost = answer.gpus;
  } else if (const Planner::Fresh fresh = planner.fresh(floor, {}, Diligence::brief); !fresh.interrupted) {
    answer = {gpus_of(fresh.layout, fleet), cost_of(fresh.layout, fleet)};
  }
  return answer.cost < plan.cost ? answer : Optimistic{plan.gpus, plan.cost, answer.estimated};
}

// Stopping a service is not for a plan to decide.
void withhold_moves(Plan& plan) {
  Change& change = *plan.change;
  for (const PresentNode& node : change.present.nodes) {
    for (const auto& [name, replicas] : node.replicas) {
      const auto service =
          std::ranges::find(plan.fleet.services, name, [](const Service& each) { return each.tenant.name; });
      if (service != plan.fleet.services.end() &&
          plan.services[service - plan.fleet.services.begin()].impossible)
        change.withheld = fmt::format("{} runs now, and has no place in this plan", name);
    }
  }
  if (change.withheld.empty() && std::ranges::any_of(plan.gpus_short, [](int gpus) { return gpus > 0; }))
    change.withheld = "there are too few GPUs for all services";
  if (change.withheld.empty()) return;
  change.moves.clear();
  change.more_moves.clear();
  change.lay_by.reset();
  change.repartitioned.clear();
}

// By the numbers in their names, so that gpu-node-10 follows gpu-node-9.
auto place_in_list(const Placed& placed) {
  const Site& site = placed.site;
  return std::tuple(site.host.size(), site.host, site.gpu_index);
}

void record_layout(Plan& plan, MixJudge& judge, const SearchOrder& order, Layout layout) {
  const Fleet& fleet = judge.fleet();
  const std::vector<int> lacking = machines_short(layout, fleet);
  const std::vector<int> needed = machines_by_type(layout, fleet);
  for (std::size_t type = 0; type < lacking.size(); ++type) {
    const GpuType& gpu = fleet.types[type];
    plan.gpus_short.push_back(
        lacking[type] > 0 ? (needed[type] + fleet.spare.nodes) * gpu.per_node - *gpu.count : 0);
  }
  for (const auto& [service, miss] : cut_to_counts(layout, fleet))
    plan.services[order.place_in_file(service)].impossible = miss;
  std::ranges::sort(layout, {}, place_in_list);
  for (const Placed& placed : layout) record(plan, judge, order, placed);
  find_next_measurement(plan);
  plan.machines = machines_by_type(layout, fleet);
  plan.gpus = gpus_of(layout, fleet);
  plan.cost = cost_of(layout, fleet);
}

}  // namespace

bool Plan::complete() const {
  return (!change || change->withheld.empty()) &&
         std::ranges::none_of(services,
                              [](const PlannedService& service) { return service.impossible.has_value(); });
}

double Plan::cpu_cores() const {
  double cores = 0;
  for (const PlannedNode& node : nodes) cores += cpu_cores_of(node.scenario, node.trial);
  return std::round(100 * cores) / 100;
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
    spare += spare_nodes[type] * fleet.types[type].machine_cost();
  return spare;
}

Plan plan_fleet(const Fleet& fleet, const PlanRequest& request) {
  Plan plan{.fleet = fleet,
            .services = std::vector<PlannedService>(fleet.services.size()),
            .spare_nodes = std::vector<int>(fleet.types.size())};
  // Exported objects carry the name, so another file's name would replace every pod.
  if (request.from && !request.from->name.empty() && !fleet.is_named)
    plan.fleet.run.name = request.from->name;
  const SearchOrder order(fleet);
  MixJudge judge(order.sorted());
  const auto progress_within = [&](double before, double share) {
    return [&request, before, share](double done) { request.on_progress(before + share * done); };
  };
  Planner planner(judge, fleet.margin, request.from ? layout_of(*request.from, order.sorted()) : Layout{},
                  request.threads, progress_within(0, for_replica_counts));
  for (const ServiceNeeds& service : planner.needs())
    plan.services[order.place_in_file(service.service)].impossible = service.impossible;
  plan.lower_bound = lower_bound_of(judge, planner.possible_needs());
  plan.baseline = baseline_of(order.sorted(), planner.possible_needs());

  const Planner::Fresh fresh =
      planner.fresh(plan.lower_bound.cost, progress_within(for_replica_counts, for_search));
  if (request.from) plan.change = Change{*request.from};
  record_layout(
      plan, judge, order,
      plan.change ? replan(*plan.change, planner, judge, fresh.layout, request.most_moves) : fresh.layout);
  if (std::ranges::all_of(plan.gpus_short, [](int gpus) { return gpus == 0; })) {
    tighten_bound(plan, fresh);
    plan.lower_bound.cost = std::min(plan.lower_bound.cost, plan.cost);
    plan.optimal = plan.cost * cheaper_by <= plan.proven_cost;
  } else {
    // The bound is that of all services, and the cost only of some.
    plan.proven_cost = plan.lower_bound.cost = std::min(plan.lower_bound.cost, plan.cost);
  }
  if (plan.change) withhold_moves(plan);
  try {
    if (fleet.margin == Margin::cautious && !plan.change && plan.complete())
      plan.optimistic = optimistic_answer(plan, judge, request.threads);
  } catch (const Interrupted&) {
    plan.optimistic.reset();
  }
  plan.interrupted = interrupt_flag();
  plan.mixes_simulated = judge.mixes_simulated();
  add_fleet_warnings(plan, judge);
  return plan;
}

}  // namespace cotenant::planning
