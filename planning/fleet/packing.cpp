#include "planning/fleet/packing.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace cotenant::planning {
namespace {

// The replicas of one service that have no place yet.
struct Waiting {
  const ServiceNeeds* needs = nullptr;
  int count = 0;

  [[nodiscard]] Share one() const { return {needs->service, needs->replicas, 1}; }
};

// A rough measure of what a replica costs its neighbours. A closed loop takes what it can get.
double weight_of(const MixJudge& judge, int type, Share share) {
  const bool closed =
      std::holds_alternative<ClosedLoop>(judge.fleet().services[share.service].tenant.arrivals);
  return closed ? share.count : judge.footprint(type, share).time;
}

double weight_of(const MixJudge& judge, const Node& node) {
  double weight = 0;
  for (const Share& share : node.mix) {
    weight += std::max(weight_of(judge, node.type, share), judge.footprint(node.type, share).largest());
  }
  return weight;
}

// A node around a replica of the first waiting service. None if that does not fit this type.
std::optional<Node> fill(MixJudge& judge, int type, const std::vector<Waiting>& waiting) {
  Node node{type, {waiting.front().one()}};
  if (!waiting.front().needs->fewest[type] || !judge.fits(node)) return std::nullopt;
  std::vector<Share> added;
  // After a few refusals only ever lighter replicas are offered, which keeps the trials of a node few.
  constexpr int free_refusals = 2;
  constexpr double lighter = 0.7;
  int refusals = 0;
  double heaviest = std::numeric_limits<double>::infinity();
  for (const Waiting& candidate : waiting) {
    const double weight = weight_of(judge, type, candidate.one());
    if (weight >= heaviest ||
        candidate.needs->fewest[type].value_or(most_service_replicas + 1) > candidate.needs->replicas)
      continue;
    for (int taken = &candidate == &waiting.front() ? 1 : 0; taken < candidate.count; ++taken) {
      Node fuller{type, with(node.mix, candidate.one())};
      if (!judge.allows(fuller)) break;
      if (!judge.promising(fuller)) {
        if (++refusals > free_refusals) heaviest = lighter * weight;
        break;
      }
      node = std::move(fuller);
      added.push_back(candidate.one());
    }
  }
  for (; !judge.fits(node); added.pop_back())
    node.mix = with(node.mix, {added.back().service, added.back().replicas, -1});
  return node;
}

// The node that gives most for its cost.
Node next_node(MixJudge& judge, const std::vector<Waiting>& waiting) {
  std::optional<Node> best;
  double best_value = 0;
  for (int type = 0; type < std::ssize(judge.fleet().types); ++type) {
    const std::optional<Node> node = fill(judge, type, waiting);
    if (!node) continue;
    double worth = 0;
    for (const Share& share : node->mix) {
      const auto service = [](const Waiting& one) { return one.needs->service; };
      worth += share.count * std::ranges::find(waiting, share.service, service)->needs->replica_cost;
    }
    const double value = worth / judge.fleet().types[type].node_cost();
    if (!best || value > best_value) {
      best = node;
      best_value = value;
    }
  }
  return *best;
}

// `others` with the node's replicas among them, if each finds a place.
std::optional<std::vector<Node>> dispersed(MixJudge& judge, const Node& node, std::vector<Node> others) {
  constexpr int hosts_tried = 6;
  for (const Share& share : node.mix) {
    for (int moved = 0; moved < share.count; ++moved) {
      std::vector<std::pair<double, std::size_t>> hosts;
      for (std::size_t index = 0; index < others.size(); ++index) {
        if (!judge.allows({others[index].type, with(others[index].mix, {share.service, share.replicas, 1})}))
          continue;
        hosts.emplace_back(judge.trial_of(others[index]).pressure, index);
      }
      std::ranges::sort(hosts);
      hosts.resize(std::min<std::size_t>(hosts.size(), hosts_tried));
      const bool placed = std::ranges::any_of(hosts, [&](const auto& host) {
        Node fuller{others[host.second].type,
                    with(others[host.second].mix, {share.service, share.replicas, 1})};
        if (!judge.promising(fuller) || !judge.fits(fuller)) return false;
        others[host.second] = std::move(fuller);
        return true;
      });
      if (!placed) return std::nullopt;
    }
  }
  return others;
}

}  // namespace

double cost_of(const Fleet& fleet, const std::vector<Node>& nodes) {
  double cost = 0;
  for (const Node& node : nodes) cost += fleet.types[node.type].node_cost();
  return cost;
}

std::vector<Node> pack(MixJudge& judge, const std::vector<ServiceNeeds>& needs,
                       const std::function<void(double)>& on_progress) {
  std::vector<Waiting> waiting;
  waiting.reserve(needs.size());
  for (const ServiceNeeds& service : needs) waiting.push_back({&service, service.replicas});
  // A GPU can be loaded only as far as its most delicate tenant allows, so like goes with like.
  std::ranges::stable_sort(waiting, {}, [](const Waiting& one) { return one.needs->slack; });
  std::vector<Node> nodes;
  while (!waiting.empty()) {
    nodes.push_back(next_node(judge, waiting));
    for (const Share& share : nodes.back().mix) {
      std::ranges::find(waiting, share.service, [](const Waiting& one) {
        return one.needs->service;
      })->count -= share.count;
    }
    std::erase_if(waiting, [](const Waiting& one) { return one.count == 0; });
    on_progress(1 - static_cast<double>(waiting.size()) / static_cast<double>(needs.size()));
  }
  return nodes;
}

std::vector<Node> unshared(MixJudge& judge, const std::vector<ServiceNeeds>& needs) {
  const std::vector<GpuType>& types = judge.fleet().types;
  std::vector<Node> nodes;
  for (const ServiceNeeds& service : needs) {
    const int type = cheapest_type_alone(judge.fleet(), service);
    const Share one{service.service, *service.fewest[type], 1};
    for (int replica = 0; replica < one.replicas; ++replica) {
      const auto open = std::ranges::find_if(nodes, [&](const Node& node) {
        if (node.type != type || types[type].per_node == 1) return false;
        const Node fuller{type, with(node.mix, one)};
        return judge.slots_of(fuller) == 1 && judge.fits(fuller);
      });
      Node& node = open == nodes.end() ? nodes.emplace_back(Node{type}) : *open;
      node.mix = with(node.mix, one);
    }
  }
  return nodes;
}

void improve(MixJudge& judge, std::vector<Node>& nodes) {
  constexpr std::ptrdiff_t failures_allowed = 8;
  for (std::ptrdiff_t failures = 0; failures < std::min(failures_allowed, std::ssize(nodes));) {
    std::vector<Node> others = nodes;
    std::ranges::stable_sort(others, {}, [&](const Node& node) { return weight_of(judge, node); });
    const Node lightest = others[failures];
    others.erase(others.begin() + failures);
    if (auto fewer = dispersed(judge, lightest, std::move(others))) {
      nodes = std::move(*fewer);
    } else {
      ++failures;
    }
  }
  const std::vector<GpuType>& types = judge.fleet().types;
  for (Node& node : nodes) {
    for (int type = 0; type < std::ssize(types); ++type) {
      const Node moved{type, node.mix};
      if (types[type].node_cost() < types[node.type].node_cost() && judge.promising(moved) &&
          judge.fits(moved))
        node = moved;
    }
  }
}

}  // namespace cotenant::planning
