#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/readable.hpp"
#include "report/plan_report.hpp"
#include "report/sizing_report.hpp"
#include "report/trial_text.hpp"

namespace cotenant {
namespace {

std::string gpus_and_cost(const Plan& plan, int gpus, double cost) {
  return counted(gpus, "GPU") +
         (plan.fleet.types.front().price ? fmt::format(" at a cost of {:g}", cost) : "");
}

std::string costs_table(const Plan& plan, Palette palette) {
  const bool priced = plan.fleet.types.front().price.has_value();
  Table table({{"", Align::left}, {"GPUs"}, {priced ? "cost" : ""}, {"", Align::left}});
  const auto cost = [&](double value) { return priced ? fmt::format("{:.6g}", value) : ""; };
  table.add_row({{"this plan", Tone::strong},
                 std::to_string(plan.gpus),
                 cost(plan.cost),
                 plan.optimal ? "no placement is cheaper" : ""});
  table.add_row({"lower bound", priced ? "" : fmt::format("{:.4g}", plan.lower_bound.cost),
                 cost(plan.lower_bound.cost),
                 fmt::format("set by {}, with latency left out; the plan is {:.0f}% above it",
                             plan.lower_bound.set_by, 100 * plan.gap())});
  table.add_row({"one GPU per replica", std::to_string(plan.baseline.gpus), cost(plan.baseline.cost),
                 fmt::format("the plan saves {:.0f}%", 100 * plan.saving())});
  if (plan.spare_gpus() > 0)
    table.add_row({"spare, on top", std::to_string(plan.spare_gpus()), cost(plan.spare_cost())});
  return table.render(palette);
}

std::string services_table(const Plan& plan, Palette palette) {
  Table table({{"service", Align::left}, {"replicas"}, {"per s, each"}, {"", Align::left}});
  for (std::size_t index = 0; index < plan.services.size(); ++index) {
    const PlannedService& service = plan.services[index];
    table.add_row({plan.fleet.services[index].tenant.name,
                   std::to_string(service.replicas),
                   service.rate_per_second ? fmt::format("{:.1f}", *service.rate_per_second) : "-",
                   {service.impossible ? "NOT PLACED: " + service.impossible->reason : "", Tone::bad}});
  }
  return table.render(palette);
}

std::string nodes_table(const Plan& plan, Palette palette) {
  Table table({{"node"},
               {"type", Align::left},
               {"memory"},
               {"cores"},
               {"nearest SLO", Align::left},
               {"", Align::left},
               {"replicas", Align::left}});
  int number = 0;
  for (const PlannedNode& node : plan.nodes) {
    const GpuType& type = plan.fleet.types[node.type];
    std::vector<std::string> who;
    who.reserve(node.scenario.tenants.size());
    for (const Tenant& tenant : node.scenario.tenants) {
      who.push_back(tenant.name + (tenant.replicas > 1 ? fmt::format(" × {}", tenant.replicas) : "") +
                    (type.sharing == Sharing::mig ? fmt::format(" ({})", tenant.mig_profile) : ""));
    }
    table.add_row({std::to_string(++number),
                   type.per_node > 1 ? fmt::format("{} × {}", type.per_node, type.name) : type.name,
                   readable(node.trial.memory), fmt::format("{:g}", cpu_cores_of(node.scenario, node.trial)),
                   nearest_bound_text(node.trial, true, false), outcome_cell(node.trial),
                   fmt::format("{}", fmt::join(who, ", "))});
  }
  return table.render(palette);
}

}  // namespace

std::string answer_sentence(const Plan& plan) {
  const auto placed =
      std::ranges::count_if(plan.services, [](const PlannedService& service) { return !service.impossible; });
  if (placed == 0) return "No service holds its SLO, even with a GPU for each replica.";
  const std::string services = plan.complete()
                                   ? counted(placed, "service")
                                   : fmt::format("Only {} of {} services", placed, plan.services.size());
  const std::string spare =
      plan.spare_gpus() > 0
          ? fmt::format(", and {} to spare", gpus_and_cost(plan, plan.spare_gpus(), plan.spare_cost()))
          : "";
  return fmt::format("{} {} on {}{}.", services, placed == 1 ? "fits" : "fit",
                     gpus_and_cost(plan, plan.gpus, plan.cost), spare);
}

std::vector<std::string> caveats_of(const Plan& plan) {
  std::vector<std::string> caveats;
  if (plan.interrupted)
    caveats.emplace_back("Interrupted: this plan holds, but the search for a cheaper one did not end.");
  const auto marginal =
      std::ranges::count_if(plan.nodes, [](const PlannedNode& node) { return !node.trial.certain; });
  if (marginal > 0) {
    caveats.push_back(
        fmt::format("Marginal on {} of {}: a limit lies within the model's error. `headroom` buys a margin.",
                    marginal, counted(std::ssize(plan.nodes), "node")));
  }
  std::set<int> unchecked_types;
  for (const PlannedNode& node : plan.nodes) {
    if (node.model_error.unchecked.empty() || !unchecked_types.insert(node.type).second) continue;
    caveats.push_back(unchecked_sentence(node.model_error));
  }
  const auto overlaps = [](const PlannedNode& node) {
    return isolation_of(node.scenario.sharing) == Isolation::none;
  };
  if (std::ranges::any_of(plan.nodes, overlaps)) caveats.emplace_back(overlap_caveat);
  if (!plan.nodes.empty()) {
    const auto cores = [](const PlannedNode& node) { return cpu_cores_of(node.scenario, node.trial); };
    caveats.push_back(fmt::format("The busiest node needs {} free.",
                                  cores_text(cores(*std::ranges::max_element(plan.nodes, {}, cores)))));
  }
  return caveats;
}

std::string plan_text(const Plan& plan, Palette palette) {
  std::string text =
      fmt::format("{}\n{}\n\n{}\n", palette.paint(Tone::strong, plan.fleet.run.name),
                  palette.paint(Tone::caution, "Simulated: the mix of every GPU, with several seeds"),
                  palette.paint(plan.complete() ? Tone::strong : Tone::bad, answer_sentence(plan)));
  for (const std::string& caveat : caveats_of(plan)) text += palette.paint(Tone::caution, caveat) + "\n";
  if (plan.nodes.empty()) return text + "\n" + services_table(plan, palette);
  return fmt::format("{}\n{}\n{}\n{}", text, costs_table(plan, palette), services_table(plan, palette),
                     nodes_table(plan, palette));
}

}  // namespace cotenant
