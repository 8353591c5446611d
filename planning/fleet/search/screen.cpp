#include "planning/fleet/search/screen.hpp"

#include <algorithm>
#include <cmath>

#include "planning/parallel.hpp"

namespace cotenant::planning {
namespace {

constexpr double far_too_full = 1e3;

}  // namespace

Screen::Screen(MixJudge& judge, Margin margin)
    : judge_(judge),
      margin_(margin),
      known_(judge.fleet().types.size(), std::vector<Known>(judge.fleet().services.size())),
      by_type_(judge.fleet().types.size()) {}

void Screen::admit(const std::vector<Share>& shares, int threads) {
  std::vector<std::pair<int, Share>> unknown;
  for (int type = 0; type < std::ssize(known_); ++type) {
    for (const Share& share : shares) {
      auto& by_count = known_[type][share.service].by_count;
      if (std::ranges::any_of(by_count, [&](const auto& known) { return known.first == share.replicas; }))
        continue;
      by_count.emplace_back(share.replicas, std::nullopt);
      unknown.emplace_back(type, Share{share.service, share.replicas, 1});
    }
  }
  judge_.share_threads(threads, unknown.size());
  parallel_for(unknown.size(), threads, [&](std::size_t index) {
    const auto& [type, share] = unknown[index];
    if (!judge_.fits({type, {share}}, margin_)) return;
    for (auto& [count, load] : known_[type][share.service].by_count) {
      if (count == share.replicas) load = load_of(judge_, type, share, margin_);
    }
  });
}

const ReplicaLoad* Screen::load(int type, const Share& share) const {
  for (const auto& [count, load] : known_[type][share.service].by_count) {
    if (count == share.replicas && load) return &*load;
  }
  return nullptr;
}

Screen::Loads Screen::loads_of(const Node& node) const {
  Loads loads;
  for (const Share& share : node.mix) {
    const ReplicaLoad* const one = load(node.type, share);
    if (one == nullptr) {
      loads.clear();
      break;
    }
    loads.emplace_back(one, share.count);
  }
  return loads;
}

Crowd Screen::crowd_of(const Loads& loads) {
  std::size_t parts = 1;
  for (const auto& [load, count] : loads) parts = std::max(parts, load->shape.size());
  Crowd crowd(parts);
  for (const auto& [load, count] : loads) crowd.add(*load, count);
  return crowd;
}

Crowd Screen::neighbours_of(const Node& node, const Loads& loads, Crowd all, std::size_t index) const {
  const int gpus = judge_.fleet().types[node.type].gpus_in_a_node();
  if (gpus == 1) {
    all.add(*loads[index].first, -1);
    return all;
  }
  Loads others = loads;
  --others[index].second;
  std::ranges::stable_sort(others, std::greater{},
                           [](const auto& other) { return other.first->gpu_share(); });
  int places = (replicas_in(node.mix) + gpus - 1) / gpus - 1;
  for (auto& [other, count] : others) {
    count = std::min(count, places);
    places -= count;
  }
  return crowd_of(others);
}

Strain Screen::growth_of(int type, const ReplicaLoad& own, const Crowd& neighbours) const {
  // Of a percentile, in standard deviations.
  constexpr double far_out = 2.3;
  // With an equal part of the threads, its kernels take longer even while the others idle.
  const bool confined = divides_equally(judge_.fleet().platform, judge_.fleet().types[type].sharing);
  const double confinement = confined ? own.on_gpu * neighbours.replicas() / 2 : 0;
  const double peak = std::ranges::max(own.shape);
  Strain worst;
  for (std::size_t part = 0; part < neighbours.parts(); ++part) {
    const Crowd::Rivals rivals = neighbours.rivals_of(own, part);
    const double waits = own.turns * rivals.contexts;
    const double delay = std::max(waits * rivals.turn, confinement);
    const double rate = own.yields ? 0 : own.requests_per_second * own.shape_at(part);
    const double spare = 1 - rate * (own.request + delay);
    const double spare_alone =
        std::max(0.05, 1 - (own.yields ? 0 : own.requests_per_second * peak * own.request));
    const double queueing = spare_alone / std::max(spare, 0.02 * spare_alone);
    const double matters = std::min(1.0, 4 * own.shape_at(part) / peak);
    const double tail = (own.tail + delay + far_out * std::sqrt(waits) * rivals.turn) * queueing / own.tail;
    worst.latency = std::max(worst.latency, matters * (tail - 1));
    worst.pace = std::max(worst.pace, matters * delay / own.request);
  }
  return worst;
}

double Screen::fullness(const Node& node, double limit) const {
  const Loads loads = loads_of(node);
  if (loads.empty()) return far_too_full;
  const GpuType& type = judge_.fleet().types[node.type];
  const int gpus = type.gpus_in_a_node();
  const int slots = (replicas_in(node.mix) + gpus - 1) / gpus;
  double memory = 0;
  double clients = 0;
  bool has_rules = gpus > 1;
  for (const auto& [load, count] : loads) {
    if (load->needs_own_gpu && slots > 1) return far_too_full;
    memory += load->memory * count / gpus;
    clients += load->clients * count / gpus;
    has_rules |= load->has_rules;
  }
  double fullness = std::max(memory, clients) - 1e-9;
  if (slots == 1) fullness = std::min(fullness, 1.0);
  const Crowd all = crowd_of(loads);
  for (std::size_t index = 0; index < loads.size() && fullness <= 1 && slots > 1 && !type.mode().partitions;
       ++index) {
    const ReplicaLoad& own = *loads[index].first;
    const Strain growth = growth_of(node.type, own, neighbours_of(node, loads, all, index));
    const Strain factor = known_[node.type][node.mix[index].service].factor;
    for (const auto part : {&Strain::latency, &Strain::pace})
      fullness = std::max(fullness, own.strain.*part * factor.*part * growth.*part /
                                        std::max(limit - own.strain.*part, 1e-3));
  }
  return fullness <= 1 && has_rules && !judge_.allows(node) ? far_too_full : fullness;
}

void Screen::learn(const Node& node, const std::vector<Strain>& strains, double weight) {
  // Beyond this a queue has grown for as long as the run lasted, which says nothing more.
  constexpr double telling_strain = 2.5;
  // How much the other services' lessons count against a service's own.
  constexpr double prior_weight = 0.5;
  const Loads loads = loads_of(node);
  if (loads.empty() || judge_.fleet().types[node.type].mode().partitions) return;
  const Crowd all = crowd_of(loads);
  for (std::size_t index = 0; index < strains.size(); ++index) {
    const ReplicaLoad& own = *loads[index].first;
    const Strain growth = growth_of(node.type, own, neighbours_of(node, loads, all, index));
    for (const auto& [part, lesson] :
         {std::pair(&Strain::latency, &Lessons::latency), {&Strain::pace, &Lessons::pace}}) {
      if (own.strain.*part == 0 || growth.*part < 0.05) continue;
      const double seen = std::min(strains[index].*part, telling_strain);
      const double factor = std::clamp((seen / own.strain.*part - 1) / growth.*part, 0.02, 50.0);
      // What matters is where the limit lies, so a mix near it teaches most.
      const double counts = weight * std::pow(std::min(seen, 1 / std::max(seen, 1e-9)), 2);
      for (Lesson* each :
           {&(known_[node.type][node.mix[index].service].lessons.*lesson), &(by_type_[node.type].*lesson)}) {
        each->sum += counts * std::log(factor);
        each->weight += counts;
      }
    }
  }
  const auto factor_from = [](const Lesson& own, const Lesson& common) {
    return std::exp((own.sum + prior_weight * common.sum / (common.weight + 1)) /
                    (own.weight + prior_weight));
  };
  const Lessons& of_type = by_type_[node.type];
  for (Known& known : known_[node.type]) {
    if (!known.by_count.empty())
      known.factor = {factor_from(known.lessons.latency, of_type.latency),
                      factor_from(known.lessons.pace, of_type.pace)};
  }
}

}  // namespace cotenant::planning
