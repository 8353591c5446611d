#include "planning/fleet/search/problem.hpp"

#include <algorithm>

namespace cotenant::planning {
namespace {

template <typename Wants>
auto want_for(Wants& wants, int service) {
  const auto want = std::ranges::lower_bound(wants, service, {}, &Want::service);
  return want != wants.end() && want->service == service ? want : wants.end();
}

}  // namespace

std::vector<Node> nodes_of(const Solution& solution) {
  std::vector<Node> nodes(solution.size());
  std::ranges::transform(solution, nodes.begin(), &Choice::node);
  return nodes;
}

Problem only_on(Problem problem, std::size_t type) {
  for (std::size_t other = 0; other < problem.supply.size(); ++other)
    problem.supply[other].offered &= other == type;
  return problem;
}

Mix added_by(const Choice& choice, const Problem& problem) {
  return choice.host == Choice::no_host ? choice.node.mix
                                        : without(choice.node.mix, problem.hosts[choice.host].mix);
}

std::optional<Choice> trimmed(const Choice& choice, const Problem& problem) {
  Choice kept{{choice.node.type}, choice.host};
  if (choice.host != Choice::no_host) {
    if (!contains(choice.node.mix, problem.hosts[choice.host].mix)) return std::nullopt;
    kept.node.mix = problem.hosts[choice.host].mix;
  } else if (!problem.supply[choice.node.type].offered) {
    return std::nullopt;
  }
  bool adds = false;
  for (Share share : added_by(choice, problem)) {
    const auto want = want_for(problem.wants, share.service);
    if (want == problem.wants.end() || std::ranges::count(want->counts, share.replicas) == 0) continue;
    share.count = std::min(share.count, share.replicas - want->placed);
    kept.node.mix = with(std::move(kept.node.mix), share);
    adds = true;
  }
  return adds ? std::optional(std::move(kept)) : std::nullopt;
}

void take(Problem& problem, const Choice& choice, const Fleet& fleet) {
  for (const Share& share : added_by(choice, problem)) {
    const auto want = want_for(problem.wants, share.service);
    want->counts = {share.replicas};
    want->placed += share.count;
    if (want->placed == share.replicas) problem.wants.erase(want);
  }
  if (choice.host != Choice::no_host) {
    problem.hosts[choice.host] = choice.node;
    return;
  }
  Supply& supply = problem.supply[choice.node.type];
  if (supply.idle == 0) {
    supply.idle = fleet.types[choice.node.type].nodes_in_a_machine();
    if (supply.machines > 0) --*supply.machines;
  }
  --supply.idle;
}

void adopt(Solution& solution, Problem& problem, const Choice& choice, const Fleet& fleet) {
  take(problem, choice, fleet);
  if (choice.host != Choice::no_host)
    std::erase_if(solution, [&](const Choice& older) { return older.host == choice.host; });
  solution.push_back(choice);
}

double price_beyond_count(const Fleet& fleet) {
  constexpr double beyond_any_saving = 1000;
  return beyond_any_saving * std::ranges::max(fleet.types, {}, &GpuType::machine_cost).machine_cost();
}

double price_of(const Solution& solution, const Problem& problem, const Fleet& fleet) {
  std::vector<int> nodes(fleet.types.size());
  for (const Choice& choice : solution) nodes[choice.node.type] += choice.host == Choice::no_host ? 1 : 0;
  double price = 0;
  for (std::size_t type = 0; type < nodes.size(); ++type) {
    const Supply& supply = problem.supply[type];
    const int machines = fleet.types[type].machines_for(std::max(0, nodes[type] - supply.idle));
    price += machines * fleet.types[type].machine_cost() +
             std::max(0, machines - supply.machines.value_or(machines)) * price_beyond_count(fleet);
  }
  return price;
}

}  // namespace cotenant::planning
