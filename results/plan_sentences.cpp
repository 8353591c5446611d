#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "base/readable.hpp"
#include "planning/fleet/plan.hpp"
#include "results/plan.hpp"
#include "results/sentences.hpp"
#include "results/sizing.hpp"

namespace cotenant::results {
namespace {

std::string gpus_and_cost(const planning::Plan& plan, int gpus, double cost, std::string_view noun = "GPU") {
  return counted(gpus, noun) + (plan.fleet.types.front().price ? " at a cost of " + money_text(cost) : "");
}

std::string listed(std::vector<std::string> names) {
  constexpr std::size_t most_named = 5;
  return names_text(std::move(names), most_named);
}

std::string shortfall_sentence(const planning::Plan& plan) {
  std::vector<std::string> unplaced;
  for (std::size_t index = 0; index < plan.services.size(); ++index) {
    if (plan.services[index].impossible) unplaced.push_back(plan.fleet.services[index].tenant.name);
  }
  std::vector<std::string> lacking;
  for (std::size_t type = 0; type < plan.gpus_short.size(); ++type) {
    if (plan.gpus_short[type] > 0)
      lacking.push_back(fmt::format("{} of type {}", counted(plan.gpus_short[type], "more GPU"),
                                    plan.fleet.types[type].name));
  }
  return (unplaced.empty() ? "" : fmt::format(" Not placed: {}.", listed(unplaced))) +
         (lacking.empty() ? "" : fmt::format(" It takes {} than you own.", listed(lacking)));
}

std::string change_sentence(const planning::Change& change) {
  if (!change.withheld.empty())
    return fmt::format("The current placement does not hold, and no moves are given: {}. ", change.withheld);
  const std::string moves = counted(std::ssize(change.moves), "move");
  if (!change.faults.empty()) return fmt::format("The current placement does not hold. After {}, ", moves);
  return change.moves.empty() ? "The current placement holds, and nothing moves: "
                              : fmt::format("The current placement holds. After {}, ", moves);
}

// The last move that takes a replica off the node. Those that bring one all come later.
std::string emptied_text(const planning::Change& change, const std::string& node) {
  const auto last =
      std::ranges::find(std::views::reverse(change.moves), std::optional(node), &planning::Move::from);
  return last == change.moves.rend() ? node
                                     : fmt::format("{} after move {}", node, change.moves.rend() - last);
}

void add_move_caveats(std::vector<std::string>& caveats, const planning::Change& change) {
  if (change.lay_by) {
    caveats.push_back(
        fmt::format("The moves need a further node for a while, {}, where replicas wait until their own has "
                    "room. No export sets it up: give it the present labels of the node that they come from.",
                    *change.lay_by));
  }
  for (const std::string& node : change.repartitioned) {
    caveats.push_back(fmt::format("A MIG layout can change only on an empty GPU: apply the new one of {}.",
                                  emptied_text(change, node)));
  }
}

std::vector<std::string> unsure_services(const planning::Plan& plan) {
  std::set<std::string> unsure;
  for (const planning::PlannedNode& node : plan.nodes) {
    if (node.trial.certain) continue;
    for (const Tenant& tenant : node.scenario.tenants) unsure.insert(tenant.name);
  }
  return {unsure.begin(), unsure.end()};
}

void add_margin_caveat(std::vector<std::string>& caveats, const planning::Plan& plan) {
  const auto marginal = std::ranges::count_if(
      plan.nodes, [](const planning::PlannedNode& node) { return !node.trial.certain; });
  if (marginal == 0) return;
  const std::string where =
      fmt::format("Marginal on {} of {}", marginal, counted(std::ssize(plan.nodes), "node"));
  caveats.push_back(
      plan.fleet.margin == planning::Margin::optimistic
          ? where + ": a limit lies within the model's error. Without --optimistic, the plan allows for it."
          : fmt::format("{}: even with no neighbour, a limit of {} lies within the model's error. Measure it "
                        "with `cotenant run`, or loosen the SLO.",
                        where, listed(unsure_services(plan))));
}

}  // namespace

std::string money_text(double amount) {
  if (std::abs(amount) < 0.1) return fmt::format("{:.3g}", amount);
  const std::int64_t cents = std::llround(std::abs(amount) * 100);
  return fmt::format("{}{}{}", amount < 0 ? "-" : "", fmt::group_digits(cents / 100),
                     cents % 100 == 0 ? "" : fmt::format(".{:02}", cents % 100));
}

std::string answer_sentence(const planning::Plan& plan) {
  const auto placed = std::ranges::count_if(
      plan.services, [](const planning::PlannedService& service) { return !service.impossible; });
  const std::string before = plan.change ? change_sentence(*plan.change) : "";
  const bool lacks_gpus = std::ranges::any_of(plan.gpus_short, [](int gpus) { return gpus > 0; });
  const bool has_pins = std::ranges::any_of(plan.fleet.services, [](const planning::Service& service) {
    return service.stays || !service.pins.empty();
  });
  if (placed == 0) {
    return before + (lacks_gpus || has_pins ? "No service has a place." + shortfall_sentence(plan)
                                            : "No service holds its SLO, even with a GPU for each replica.");
  }
  const std::string services =
      placed == std::ssize(plan.services)
          ? counted(placed, "service")
          : fmt::format("{} {} of {} services", before.empty() || before.ends_with(". ") ? "Only" : "only",
                        placed, plan.services.size());
  const std::string spare =
      plan.spare_gpus() > 0
          ? fmt::format(", plus {}", gpus_and_cost(plan, plan.spare_gpus(), plan.spare_cost(), "spare GPU"))
          : "";
  const std::vector<std::string> unsure = unsure_services(plan);
  const bool lacks_margin = plan.fleet.margin == planning::Margin::cautious && !unsure.empty();
  return fmt::format("{}{} {} on {}{}.{}{}", before, services, placed == 1 ? "fits" : "fit",
                     gpus_and_cost(plan, plan.gpus, plan.cost), spare, shortfall_sentence(plan),
                     lacks_margin ? fmt::format(" Not sure to hold: {}.", listed(unsure)) : "");
}

std::vector<std::string> caveats_of(const planning::Plan& plan) {
  std::vector<std::string> caveats;
  if (plan.interrupted)
    caveats.emplace_back("Interrupted: this plan holds, but the search for a cheaper one did not end.");
  if (plan.change) add_move_caveats(caveats, *plan.change);
  add_margin_caveat(caveats, plan);
  std::set<int> unchecked_types;
  for (const planning::PlannedNode& node : plan.nodes) {
    const planning::ModelError& error = node.model_error;
    if (error.measure_next) caveats.push_back(measurement_sentence(*error.measure_next, error.relative));
    if (!error.unchecked.empty() && unchecked_types.insert(node.type).second)
      caveats.push_back(unchecked_sentence(error));
  }
  const auto overlaps = [](const planning::PlannedNode& node) { return node.scenario.mode().shares_sms; };
  if (std::ranges::any_of(plan.nodes, overlaps)) caveats.emplace_back(overlap_caveat);
  std::map<std::string, double> cores;
  for (const planning::PlannedNode& node : plan.nodes)
    cores[node.site.host] += planning::cpu_cores_of(node.scenario, node.trial);
  double most = 0;
  for (const auto& [host, needed] : cores) most = std::max(most, needed);
  if (!plan.nodes.empty())
    caveats.push_back(fmt::format("The busiest node needs {} free.", cores_text(most)));
  return caveats;
}

}  // namespace cotenant::results
