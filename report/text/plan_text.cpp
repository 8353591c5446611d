#include <fmt/format.h>

#include <map>

#include "base/readable.hpp"
#include "planning/fleet/plan.hpp"
#include "report/text/terminal.hpp"
#include "report/text/trial_text.hpp"

namespace cotenant::report {
namespace {

// "saves 12%", or "costs 5% more"
std::string saving_text(double cost, double before) {
  if (before == 0 || cost == before) return before == 0 ? "" : "saves nothing";
  const double saving = 100 * (1 - cost / before);
  return saving > 0 ? fmt::format("saves {:.0f}%", saving) : fmt::format("costs {:.0f}% more", -saving);
}

std::string bound_text(const planning::Plan& plan) {
  const std::string basis = plan.lower_bound.cost > plan.proven_cost ? "not proven: only over the mixes tried"
                            : plan.lower_bound.set_by == "mixes"
                                ? "proven over all mixes"
                                : "proven, set by " + plan.lower_bound.set_by;
  return fmt::format("{}; the plan is {:.0f}% above it", basis, 100 * plan.gap());
}

std::string costs_table(const planning::Plan& plan, Palette palette) {
  const bool priced = plan.fleet.types.front().price.has_value();
  Table table({{"", Align::left}, {"GPUs"}, {priced ? "cost" : ""}, {"", Align::left}});
  const auto cost = [&](double value) { return priced ? results::money_text(value) : ""; };
  const auto add = [&](Cell title, int gpus, double amount, const std::string& remark) {
    table.add_row({std::move(title), std::to_string(gpus), cost(amount), remark});
  };
  const auto add_bound = [&](const char* title, double amount, const std::string& remark) {
    table.add_row({title, priced ? "" : results::money_text(amount), cost(amount), remark});
  };
  add({"this plan", Tone::strong}, plan.gpus, plan.cost, plan.optimal ? "no placement is cheaper" : "");
  if (const std::optional<planning::Change>& change = plan.change) {
    const std::string saving = saving_text(plan.cost, change->cost);
    add("current placement", change->gpus, change->cost, saving.empty() ? "" : "the plan " + saving);
    for (const planning::Change::Alternative& more : change->more_moves)
      add(fmt::format("with --moves {}", more.moves), more.gpus, more.cost,
          saving_text(more.cost, change->cost));
  }
  add_bound("lower bound", plan.lower_bound.cost, bound_text(plan));
  if (plan.lower_bound.cost > plan.proven_cost)
    add_bound("proven bound", plan.proven_cost, "with latency left out");
  if (const std::optional<planning::Optimistic>& hoped = plan.optimistic) {
    add("with --optimistic", hoped->gpus, hoped->cost,
        fmt::format("{}{}, with no margin for the model's error", hoped->estimated ? "an estimate: " : "",
                    saving_text(hoped->cost, plan.cost)));
  }
  if (!plan.change)
    add("one GPU per replica", plan.baseline.gpus, plan.baseline.cost,
        fmt::format("the plan saves {:.0f}%", 100 * plan.saving()));
  return table.render(palette);
}

std::string shopping_table(const planning::Plan& plan, Palette palette) {
  const bool priced = plan.fleet.types.front().price.has_value();
  Table table({{"GPU type", Align::left},
               {"GPUs"},
               {"in use"},
               {"spare"},
               {"machines"},
               {priced ? "cost" : ""},
               {"", Align::left}});
  const auto add = [&](Cell title, int used, int spare, int machines, double cost,
                       const std::string& remark) {
    table.add_row({std::move(title),
                   {std::to_string(used + spare), Tone::strong},
                   std::to_string(used),
                   std::to_string(spare),
                   std::to_string(machines),
                   priced ? results::money_text(cost) : "",
                   remark});
  };
  int all_machines = 0;
  for (std::size_t index = 0; index < plan.machines.size(); ++index) {
    const planning::GpuType& type = plan.fleet.types[index];
    const int machines = plan.machines[index] + plan.spare_nodes[index];
    all_machines += machines;
    if (machines == 0) continue;
    add(type.name, plan.machines[index] * type.per_node, plan.spare_nodes[index] * type.per_node, machines,
        machines * type.machine_cost(),
        fmt::format("{}, {}{}", type.profile->name, to_string(type.sharing),
                    type.slowdown ? fmt::format(", kernel slowdown {:g}×", *type.slowdown) : ""));
  }
  if (std::ranges::count_if(plan.machines, [](int machines) { return machines > 0; }) > 1)
    add({"in all", Tone::strong}, plan.gpus, plan.spare_gpus(), all_machines, plan.cost + plan.spare_cost(),
        "");
  return table.render(palette);
}

// Services that fail for one reason share a line.
std::string unplaced_lines(const planning::Plan& plan, Palette palette) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (std::size_t index = 0; index < plan.services.size(); ++index) {
    if (const std::optional<planning::Miss>& miss = plan.services[index].impossible)
      by_reason[miss->reason].push_back(plan.fleet.services[index].tenant.name);
  }
  std::string text;
  for (const auto& [reason, names] : by_reason)
    text +=
        palette.paint(Tone::bad, fmt::format("No place for {}: {}.", fmt::join(names, ", "), reason)) + "\n";
  return text;
}

std::string change_tables(const planning::Change& change, Palette palette) {
  std::string text;
  if (!change.faults.empty()) {
    Table faults({{"node", Align::left}, {"what does not hold now", Align::left}});
    for (const planning::Fault& fault : change.faults)
      faults.add_row({fault.node.value_or("-"), fault.reason});
    text += "\n" + faults.render(palette);
  }
  if (change.moves.empty()) return text;
  Table moves({{"move"}, {"service", Align::left}, {"start on", Align::left}, {"then stop on", Align::left}});
  int number = 0;
  for (const planning::Move& move : change.moves)
    moves.add_row({std::to_string(++number), move.service, move.to.value_or("-"), move.from.value_or("-")});
  return text + "\n" + moves.render(palette);
}

std::string services_table(const planning::Plan& plan, Palette palette) {
  Table table({{"service", Align::left}, {"replicas"}, {"per s, each"}, {"", Align::left}});
  for (std::size_t index = 0; index < plan.services.size(); ++index) {
    const planning::PlannedService& service = plan.services[index];
    table.add_row({plan.fleet.services[index].tenant.name,
                   std::to_string(service.replicas),
                   service.rate_per_second ? fmt::format("{:.1f}", *service.rate_per_second) : "-",
                   {service.impossible ? "NOT PLACED" : "", Tone::bad}});
  }
  return table.render(palette);
}

std::string nodes_table(const planning::Plan& plan, Palette palette) {
  Table table({{"node", Align::left},
               {"type", Align::left},
               {"memory"},
               {"cores"},
               {"nearest SLO", Align::left},
               {"", Align::left},
               {"replicas", Align::left}});
  for (const planning::PlannedNode& node : plan.nodes) {
    const planning::GpuType& type = plan.fleet.types[node.type];
    std::vector<std::string> who;
    who.reserve(node.scenario.tenants.size());
    for (const Tenant& tenant : node.scenario.tenants) {
      who.push_back(tenant.name + (tenant.replicas > 1 ? fmt::format(" × {}", tenant.replicas) : "") +
                    (type.mode().partitions ? fmt::format(" ({})", tenant.mig_profile) : ""));
    }
    table.add_row(
        {node.site.name,
         type.gpus_in_a_node() > 1 ? fmt::format("{} × {}", type.gpus_in_a_node(), type.name) : type.name,
         readable(node.trial.memory), fmt::format("{:g}", planning::cpu_cores_of(node.scenario, node.trial)),
         nearest_bound_text(node.trial, true, false), outcome_cell(node.trial),
         fmt::format("{}", fmt::join(who, ", "))});
  }
  return table.render(palette);
}

}  // namespace

std::string plan_text(const planning::Plan& plan, Palette palette) {
  const planning::Fleet& fleet = plan.fleet;
  const std::string basis =
      conditions_text(fleet.platform, fleet.headroom_percent / 100) +
      (fleet.spare.demand_percent > 0 ? fmt::format(", {:g}% spare demand", fleet.spare.demand_percent) : "");
  std::string text =
      fmt::format("{}\n{}\n\n{}\n{}", palette.paint(Tone::strong, fleet.run.name),
                  palette.paint(Tone::caution, "Simulated: the mix of every GPU with several seeds" + basis),
                  palette.paint(plan.complete() ? Tone::strong : Tone::bad, results::answer_sentence(plan)),
                  unplaced_lines(plan, palette));
  if (!plan.nodes.empty()) text += "\n" + shopping_table(plan, palette) + "\n";
  for (const std::string& caveat : results::caveats_of(plan))
    text += palette.paint(Tone::caution, caveat) + "\n";
  if (plan.change) text += change_tables(*plan.change, palette);
  if (plan.nodes.empty()) return text + "\n" + services_table(plan, palette);
  std::vector<std::pair<std::string, const Scenario*>> nodes;
  nodes.reserve(plan.nodes.size());
  for (const planning::PlannedNode& node : plan.nodes) nodes.emplace_back(node.site.name, &node.scenario);
  std::vector<std::pair<std::string, const planning::Trial*>> trials;
  trials.reserve(plan.nodes.size());
  for (const planning::PlannedNode& node : plan.nodes) trials.emplace_back(node.site.name, &node.trial);
  return fmt::format("{}\n{}\n{}\n{}{}{}", text, costs_table(plan, palette), services_table(plan, palette),
                     nodes_table(plan, palette), engines_table(nodes, palette),
                     windows_table(trials, palette));
}

}  // namespace cotenant::report
