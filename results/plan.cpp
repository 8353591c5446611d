#include "results/plan.hpp"

#include <algorithm>

#include "planning/fleet/plan.hpp"

namespace cotenant::results {
namespace {

GpuTypeEntry type_entry(const planning::Plan& plan, int index) {
  const planning::GpuType& type = plan.fleet.types[index];
  std::vector<ConvertedEntry> converted;
  converted.reserve(type.converted.size());
  for (const workloads::ConvertedTrace& trace : type.converted) {
    converted.push_back({.service = trace.tenant,
                         .batch_size = trace.batch_size,
                         .from = trace.from,
                         .measured_us = trace.measured,
                         .converted_us = trace.converted});
  }
  return {.name = type.name,
          .gpu = profile_entry(*type.profile),
          .sharing = type.sharing,
          .price = type.price,
          .per_node = type.per_node,
          // No one factor holds for converted kernels.
          .slowdown = converted.empty() ? Maybe<double>(type.slowdown.value_or(1)) : std::nullopt,
          .converted = {converted},
          .nodes = plan.machines[index],
          .spare_nodes = plan.spare_nodes[index],
          .count = {type.count},
          .gpus_short = {plan.gpus_short[index]}};
}

double saving_of(double cost, double before) {
  return before > 0 ? 1 - cost / before : 0;
}

ChangeEntry change_entry(const planning::Plan& plan) {
  if (!plan.change) return {};
  const planning::Change& change = *plan.change;
  const auto fault = [](const planning::Fault& each) { return FaultEntry{each.node, each.reason}; };
  const auto move = [](const planning::Move& each) { return MoveEntry{each.service, each.from, each.to}; };
  const auto more = [&](const planning::Change::Alternative& each) {
    return MoreMovesEntry{each.moves, each.gpus, each.cost, saving_of(each.cost, change.cost)};
  };
  const auto previous = [](const planning::PresentNode& node) {
    return PreviousNodeEntry{node.site.name, node.site.host, node.site.gpu_index, node.type,
                             entries_of(node.replicas, [](const auto& each) {
                               return PreviousResidentEntry{each.first, each.second};
                             })};
  };
  ChangeEntry entry{.current = {CurrentEntry{change.faults.empty(), entries_of(change.faults, fault),
                                             change.gpus, change.cost, saving_of(plan.cost, change.cost)}},
                    .moves = {entries_of(change.moves, move)},
                    .more_moves = {entries_of(change.more_moves, more)}};
  // `export` would list for deletion whatever has no place.
  if (change.withheld.empty()) entry.previous_placement = {entries_of(change.present.nodes, previous)};
  return entry;
}

Added<OptimisticEntry> optimistic_entry(const planning::Plan& plan) {
  const std::optional<planning::Optimistic>& hoped = plan.optimistic;
  if (!hoped) return {};
  return {OptimisticEntry{hoped->gpus, hoped->cost, saving_of(hoped->cost, plan.cost), hoped->estimated}};
}

Text margin_word(const planning::Plan& plan) {
  if (plan.fleet.margin == planning::Margin::optimistic) return "none";
  const auto is_sure = [](const planning::PlannedNode& node) { return node.trial.certain; };
  return std::ranges::all_of(plan.nodes, is_sure) ? "model-error" : "missed";
}

}  // namespace

PlanDocument document_of(const planning::Plan& plan) {
  const planning::Fleet& fleet = plan.fleet;
  const auto checked = [](const planning::PlannedNode& node) { return node.model_error.unchecked.empty(); };
  PlanDocument document{.source = "simulated",
                        .name = fleet.run.name,
                        .platform = fleet.platform,
                        .headroom = fleet.headroom_percent / 100,
                        .spare_demand = fleet.spare.demand_percent / 100,
                        .seed = fleet.run.seed,
                        .interrupted = plan.interrupted,
                        .complete = plan.complete(),
                        .text = answer_sentence(plan),
                        .priced = fleet.types.front().price.has_value(),
                        .gpus = plan.gpus,
                        .cost = plan.cost,
                        .cpu_cores = {plan.cpu_cores()},
                        .spare = {plan.spare_gpus(), plan.spare_cost()},
                        .lower_bound = {plan.lower_bound.cost,
                                        plan.lower_bound.set_by,
                                        plan.gap(),
                                        {plan.lower_bound.cost <= plan.proven_cost},
                                        {plan.proven_cost}},
                        .optimal = plan.optimal,
                        .margin = {margin_word(plan)},
                        .optimistic = optimistic_entry(plan),
                        .change = {change_entry(plan)},
                        .one_gpu_per_replica = {plan.baseline.gpus, plan.baseline.cost, plan.saving()},
                        .checked_on_hardware = std::ranges::all_of(plan.nodes, checked),
                        .memory_checked = true,
                        .mixes_simulated = plan.mixes_simulated,
                        .caveats = caveats_of(plan),
                        .warnings = plan.warnings};
  for (int index = 0; index < std::ssize(fleet.types); ++index)
    document.gpu_types.push_back(type_entry(plan, index));
  for (std::size_t index = 0; index < plan.services.size(); ++index) {
    const auto& [replicas, rate, impossible] = plan.services[index];
    document.services.push_back({fleet.services[index].tenant.name, replicas, rate, miss_entry(impossible)});
  }
  for (const planning::PlannedNode& node : plan.nodes) {
    const planning::GpuType& type = fleet.types[node.type];
    document.placement.push_back(
        {.node = std::ssize(document.placement) + 1,
         .name = {node.site.name},
         .host = {node.site.host},
         .gpu_index = {node.site.gpu_index},
         .type = type.name,
         .model_error = model_error_entry(node.model_error),
         .placement = {placement_of(node.scenario, type.gpus_in_a_node(), node.slots, node.trial)}});
  }
  return document;
}

}  // namespace cotenant::results
