#include "planning/fleet/change/replan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/readable.hpp"
#include "planning/fleet/change/repartition.hpp"

namespace cotenant::planning {
namespace {

// Of services that the fleet no longer has. They go first, and make room.
std::vector<Move> retirements(const Present& present, const Fleet& fleet) {
  std::set<std::string_view> services;
  for (const Service& service : fleet.services) services.insert(service.tenant.name);
  std::vector<Move> stops;
  for (const PresentNode& node : present.nodes) {
    for (const auto& [service, replicas] : node.replicas) {
      if (!services.contains(service)) stops.insert(stops.end(), replicas, {service, node.site.name});
    }
  }
  return stops;
}

std::string doubt_about(const Node& node, MixJudge& judge) {
  const std::vector<Strain> strains = judge.strains_of(node, Depth::full, Margin::cautious);
  const Share& nearest = node.mix[std::ranges::max_element(strains, {}, &Strain::worst) - strains.begin()];
  return fmt::format("a limit of {} lies within the model's error",
                     judge.fleet().services[nearest.service].tenant.name);
}

void add_faults_of_nodes(std::vector<Fault>& faults, const Layout& present, MixJudge& judge) {
  const Margin margin = judge.fleet().margin;
  for (const Placed& placed : present) {
    std::ranges::move(outgrown_instances(placed, judge), std::back_inserter(faults));
    if (placed.node.mix.empty() || judge.fits(placed.node, margin)) continue;
    const std::optional<Miss> miss = judge.trial_of(placed.node, margin).miss;
    faults.push_back({placed.site.name, miss ? miss->reason : doubt_about(placed.node, judge)});
  }
}

void add_faults_of_services(std::vector<Fault>& faults, const Layout& present, const Fleet& fleet) {
  std::vector<std::multiset<std::string>> places(fleet.services.size());
  for (const Placed& placed : present) {
    for (const Share& share : placed.node.mix) {
      for (int replica = 0; replica < share.count; ++replica) places[share.service].insert(placed.site.name);
    }
  }
  for (std::size_t index = 0; index < places.size(); ++index) {
    const Service& service = fleet.services[index];
    const std::string& name = service.tenant.name;
    const auto replicas = std::ssize(places[index]);
    if (replicas == 0) {
      faults.push_back({.reason = fmt::format("{} does not run yet", name)});
    } else if (replicas < service.min_replicas || replicas > service.max_replicas) {
      const bool few = replicas < service.min_replicas;
      faults.push_back(
          {.reason = fmt::format("{} has {}, and is to have at {} {}", name, counted(replicas, "replica"),
                                 few ? "least" : "most", few ? service.min_replicas : service.max_replicas)});
    } else if (!std::ranges::includes(places[index],
                                      std::multiset(service.pins.begin(), service.pins.end()))) {
      faults.push_back({.reason = fmt::format("{} is not where `pin_to` wants it", name)});
    }
  }
}

// A node that holds nothing but retired services is in use all the same.
Layout in_use(Layout layout, const Present& present) {
  std::set<std::string_view> occupied;
  for (const PresentNode& node : present.nodes) {
    if (!node.replicas.empty()) occupied.insert(node.site.name);
  }
  std::erase_if(layout, [&](const Placed& placed) {
    return placed.node.mix.empty() && !occupied.contains(placed.site.name);
  });
  return layout;
}

void describe_present(Change& change, const Layout& present, MixJudge& judge) {
  const Fleet& fleet = judge.fleet();
  const Layout used = in_use(present, change.present);
  change.gpus = gpus_of(used, fleet);
  change.cost = cost_of(used, fleet);
  add_faults_of_nodes(change.faults, present, judge);
  add_faults_of_services(change.faults, present, fleet);
  const std::vector<int> lacking = machines_short(used, fleet);
  for (std::size_t type = 0; type < lacking.size(); ++type) {
    if (lacking[type] > 0)
      change.faults.push_back(
          {.reason = fmt::format("it uses more of {} than `count` leaves", fleet.types[type].name)});
  }
  std::set<std::string> retired;
  for (const Move& stop : retirements(change.present, fleet)) retired.insert(stop.service);
  for (const std::string& service : retired)
    change.faults.push_back({.reason = fmt::format("{} is no longer in the fleet", service)});
}

struct Candidate {
  Layout layout;
  Route route;
  std::set<std::string> repartitioned;
  double price = 0;
  bool is_feasible = false;
};

Candidate candidate_of(Layout layout, const Present& from, MixJudge& judge) {
  const Fleet& fleet = judge.fleet();
  const Layout present = layout_of(from, fleet);
  const std::vector<Move> stops = retirements(from, fleet);
  std::set<std::string> repartitioned = keep_instances(layout, present, stops, judge);
  Route route = route_between(present, layout, repartitioned, judge);
  route.moves.insert(route.moves.begin(), stops.begin(), stops.end());
  const double price = price_of(layout, fleet);
  const bool is_feasible = route.is_possible && price == cost_of(layout, fleet);
  return {std::move(layout), std::move(route), std::move(repartitioned), price, is_feasible};
}

}  // namespace

Layout replan(Change& change, Planner& planner, MixJudge& judge, const Layout& fresh,
              std::optional<int> most_moves) {
  const Fleet& fleet = judge.fleet();
  std::vector<Layout> layouts{planner.repaired(Planner::Homes::any)};
  describe_present(change, layout_of(change.present, fleet), judge);
  std::ranges::move(planner.thinned(layouts.front()), std::back_inserter(layouts));
  if (candidate_of(layouts.front(), change.present, judge).route.has_detours)
    layouts.push_back(planner.repaired(Planner::Homes::without_detours));
  layouts.push_back(fresh);

  std::vector<Candidate> candidates;
  candidates.reserve(layouts.size());
  for (Layout& layout : layouts) candidates.push_back(candidate_of(std::move(layout), change.present, judge));
  std::ranges::stable_sort(candidates, {}, [](const Candidate& candidate) {
    return std::tuple(!candidate.is_feasible, candidate.is_feasible ? 0 : candidate.price,
                      candidate.route.moves.size(), candidate.price);
  });
  const Candidate* chosen = &candidates.front();
  double lowest = chosen->price;
  for (const Candidate& candidate : candidates) {
    if (!candidate.is_feasible || candidate.price >= lowest * cheaper_by) continue;
    lowest = candidate.price;
    const auto moves = static_cast<int>(candidate.route.moves.size());
    if (moves <= most_moves.value_or(0)) {
      chosen = &candidate;
    } else {
      change.more_moves.push_back({moves, gpus_of(candidate.layout, fleet), candidate.price});
    }
  }
  change.moves = chosen->route.moves;
  change.lay_by = chosen->route.lay_by;
  change.repartitioned = chosen->repartitioned;
  if (!chosen->route.is_possible)
    change.withheld =
        "replicas must make way for each other or for new MIG instances, and `count` leaves no GPU on which "
        "they could wait";
  return chosen->layout;
}

}  // namespace cotenant::planning
