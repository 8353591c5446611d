#include <nlohmann/json.hpp>

#include "report/plan_report.hpp"
#include "report/trial_json.hpp"

namespace cotenant {
namespace {

Json types_json(const Plan& plan) {
  Json types = Json::array();
  for (int index = 0; index < std::ssize(plan.fleet.types); ++index) {
    const GpuType& type = plan.fleet.types[index];
    types.push_back({{"name", type.name},
                     {"gpu", profile_json(*type.profile)},
                     {"sharing", to_string(type.sharing)},
                     {"price", or_null(type.price)},
                     {"per_node", type.per_node},
                     {"slowdown", type.slowdown.value_or(1)},
                     {"nodes", std::ranges::count(plan.nodes, index, &PlannedNode::type)},
                     {"spare_nodes", plan.spare_nodes[index]}});
  }
  return types;
}

Json planned_services_json(const Plan& plan) {
  Json services = Json::array();
  for (std::size_t index = 0; index < plan.services.size(); ++index) {
    const PlannedService& service = plan.services[index];
    services.push_back({{"name", plan.fleet.services[index].tenant.name},
                        {"replicas", service.replicas},
                        {"rate_rps", or_null(service.rate_per_second)},
                        {"impossible", miss_json(service.impossible)}});
  }
  return services;
}

Json planned_nodes_json(const Plan& plan) {
  Json nodes = Json::array();
  for (const PlannedNode& node : plan.nodes) {
    const GpuType& type = plan.fleet.types[node.type];
    Json& json = nodes.emplace_back(Json{{"node", nodes.size() + 1},
                                         {"type", type.name},
                                         {"model_error", model_error_json(node.model_error)}});
    json.update(node_json(node.scenario, type.per_node, node.slots, node.trial));
  }
  return nodes;
}

}  // namespace

Json plan_json(const Plan& plan) {
  const Fleet& fleet = plan.fleet;
  const auto checked = [](const PlannedNode& node) { return node.model_error.unchecked.empty(); };
  Json document = new_document(plan_kind);
  document.update(
      {{"source", "simulated"},
       {"name", fleet.run.name},
       {"platform", to_string(fleet.platform)},
       {"headroom", fleet.headroom_percent / 100},
       {"spare_demand", fleet.spare.demand_percent / 100},
       {"seed", fleet.run.seed},
       {"interrupted", plan.interrupted},
       {"complete", plan.complete()},
       {"text", answer_sentence(plan)},
       {"priced", fleet.types.front().price.has_value()},
       {"gpus", plan.gpus},
       {"cost", plan.cost},
       {"cpu_cores", plan.cpu_cores()},
       {"spare", {{"gpus", plan.spare_gpus()}, {"cost", plan.spare_cost()}}},
       {"lower_bound",
        {{"cost", plan.lower_bound.cost}, {"set_by", plan.lower_bound.set_by}, {"gap", plan.gap()}}},
       {"optimal", plan.optimal},
       {"one_gpu_per_replica",
        {{"gpus", plan.baseline.gpus}, {"cost", plan.baseline.cost}, {"saving", plan.saving()}}},
       {"checked_on_hardware", std::ranges::all_of(plan.nodes, checked)},
       {"memory_checked", true},
       {"unknown_memory", Json::array()},
       {"mixes_simulated", plan.mixes_simulated},
       {"caveats", caveats_of(plan)},
       {"warnings", plan.warnings},
       {"gpu_types", types_json(plan)},
       {"services", planned_services_json(plan)},
       {"placement", planned_nodes_json(plan)}});
  return document;
}

}  // namespace cotenant
