#include <algorithm>
#include <limits>
#include <numeric>

#include "planning/fleet/packing.hpp"

namespace cotenant::planning {
namespace {

// Each may cost a trial.
constexpr double most_mixes = 1000;
// Costs are sums of prices, and sums that differ only by rounding are equal.
constexpr double cheaper_by = 1 - 1e-9;

// Counts up like an odometer. False after the last.
bool advance(std::vector<int>& digits, const std::vector<int>& least, const std::vector<int>& most) {
  for (std::size_t place = 0; place < digits.size(); ++place) {
    if (digits[place]++ < most[place]) return true;
    digits[place] = least[place];
  }
  return false;
}

std::vector<std::vector<int>> all_between(const std::vector<int>& least, const std::vector<int>& most) {
  std::vector<std::vector<int>> all;
  std::vector<int> digits = least;
  do {
    all.push_back(digits);
  } while (advance(digits, least, most));
  std::ranges::stable_sort(
      all, {}, [](const std::vector<int>& one) { return std::accumulate(one.begin(), one.end(), 0); });
  return all;
}

class Search {
 public:
  explicit Search(MixJudge& judge)
      : judge_(judge),
        cheapest_node_(std::ranges::min(judge.fleet().types, {}, &GpuType::node_cost).node_cost()) {}

  // A cheapest placement of `rest`, if it costs less than `budget`.
  std::optional<std::vector<Node>> cheapest(const Mix& rest, double budget) {
    if (rest.empty()) return std::vector<Node>{};
    double& at_least = at_least_.try_emplace(rest, cheapest_node_).first->second;
    std::optional<std::vector<Node>> best;
    // Some node holds a replica of the first service, so only those need be tried.
    std::vector<int> least(rest.size());
    least.front() = 1;
    const std::vector<std::vector<int>> parts = all_between(least, counts_of(rest));
    for (auto part = parts.rbegin(); part != parts.rend() && at_least < budget * cheaper_by; ++part) {
      const Mix mix = recounted(rest, *part);
      Mix others = rest;
      for (const Share& share : mix)
        others = with(std::move(others), {share.service, share.replicas, -share.count});
      for (int type = 0; type < std::ssize(judge_.fleet().types); ++type) {
        const double cost = judge_.fleet().types[type].node_cost();
        if (cost + floor_of(others) >= budget * cheaper_by || !judge_.fits({type, mix})) continue;
        if (auto nodes = cheapest(others, budget - cost)) {
          nodes->insert(nodes->begin(), {type, mix});
          budget = cost_of(judge_.fleet(), *nodes);
          best = std::move(nodes);
        }
      }
    }
    at_least = std::max(at_least, budget);
    return best;
  }

 private:
  [[nodiscard]] double floor_of(const Mix& mix) const {
    if (mix.empty()) return 0;
    const auto known = at_least_.find(mix);
    return known == at_least_.end() ? cheapest_node_ : known->second;
  }

  MixJudge& judge_;
  double cheapest_node_;
  std::map<Mix, double> at_least_;
};

}  // namespace

bool search_exhaustively(MixJudge& judge, const std::vector<ServiceNeeds>& needs, std::vector<Node>& nodes) {
  std::vector<int> least;
  std::vector<int> most;
  auto mixes = static_cast<double>(judge.fleet().types.size());
  for (const ServiceNeeds& service : needs) {
    int fewest = service.replicas;
    int enough = service.replicas;
    for (const std::optional<int>& on_type : service.fewest) {
      if (!on_type) continue;
      fewest = std::min(fewest, *on_type);
      enough = std::max(enough, *on_type + extra_replicas_searched);
    }
    least.push_back(fewest);
    most.push_back(std::min(enough, judge.fleet().services[service.service].max_replicas));
    mixes *= 1 + 0.5 * (least.back() + most.back()) * (most.back() - least.back() + 1);
  }
  if (mixes > most_mixes) return false;

  Search search(judge);
  for (const std::vector<int>& replicas : all_between(least, most)) {
    Mix all;
    for (std::size_t index = 0; index < needs.size(); ++index)
      all.push_back({needs[index].service, replicas[index], replicas[index]});
    if (auto cheaper = search.cheapest(all, cost_of(judge.fleet(), nodes))) nodes = std::move(*cheaper);
  }
  return true;
}

}  // namespace cotenant::planning
