#include "planning/fleet/search/pricing.hpp"

#include <algorithm>
#include <random>

#include "base/interrupt.hpp"
#include "planning/parallel.hpp"

namespace cotenant::planning {
namespace {

// In one round: how many mixes are built for each type and for the hosts, and from how many replicas each.
constexpr std::size_t most_starts = 120;
constexpr std::size_t most_offers = 90;

// Far quicker to seed than Random.
using Draws = std::minstd_rand;

struct Offer {
  Share share;  // Its count is how many are wanted.
  double price = 0;
};

// Up to that many of them, at random.
template <typename Item>
std::vector<Item> drawn_from(std::vector<Item> items, std::size_t most, auto& random) {
  const std::size_t count = std::min(most, items.size());
  for (std::size_t index = 0; index < count; ++index)
    std::swap(items[index], items[index + random() % (items.size() - index)]);
  items.resize(count);
  return items;
}

class MixBuilder {
 public:
  MixBuilder(const Problem& problem, const MixPool& pool, const Cover::Prices& prices, Random& random)
      : problem_(problem), pool_(pool), prices_(prices), random_(random), offers_(problem.supply.size()) {
    for (int type = 0; type < std::ssize(offers_); ++type) {
      for (const Want& want : problem.wants) {
        for (const int count : want.counts) {
          const Offer offer{{want.service, count, count - want.placed},
                            prices.replicas.at({want.service, count})};
          if (offer.price > 0 && pool.screen().load(type, offer.share) != nullptr)
            offers_[type].push_back(offer);
        }
      }
    }
  }

  std::vector<Choice> gainful_choices() {
    std::vector<Choice> starts;
    starts.reserve(problem_.hosts.size());
    for (int host = 0; host < std::ssize(problem_.hosts); ++host)
      starts.push_back({problem_.hosts[host], host});
    starts = drawn_from(std::move(starts), most_starts, random_);
    for (int type = 0; type < std::ssize(offers_); ++type) {
      if (!problem_.supply[type].offered) continue;
      for (const Offer& first : drawn_from(offers_[type], most_starts, random_))
        starts.push_back({{type, {{first.share.service, first.share.replicas, 1}}}});
    }
    // The second try looks less at the price, so it finds other company for the same start.
    constexpr std::array noises{0.1, 0.6};
    // Each try has its own draws, so that the number of threads changes nothing.
    std::vector<Random::result_type> seeds(starts.size() * noises.size());
    std::ranges::generate(seeds, std::ref(random_));
    std::vector<std::optional<Choice>> tries(seeds.size());
    parallel_for(tries.size(), pool_.threads(), [&](std::size_t index) {
      tries[index] =
          filled(starts[index / noises.size()], noises.at(index % noises.size()), Draws(seeds[index]));
    });
    std::vector<Choice> choices;
    for (std::optional<Choice>& choice : tries) {
      if (choice) choices.push_back(*std::move(choice));
    }
    return choices;
  }

 private:
  // How many more of them the choice can take at once. Where slots are pooled, a replica for each GPU keeps
  // the mixes that can meet few.
  [[nodiscard]] int step_for(const Choice& choice, const Offer& offer, bool for_each_gpu) const {
    const auto own = std::ranges::find(choice.node.mix, offer.share.service, &Share::service);
    int left = offer.share.count;
    if (own != choice.node.mix.end()) {
      if (own->replicas != offer.share.replicas) return 0;
      left -= own->count -
              (choice.host == Choice::no_host ? 0 : count_in(problem_.hosts[choice.host].mix, own->service));
    }
    return std::min(left, for_each_gpu ? pool_.fleet().types[choice.node.type].gpus_in_a_node() : 1);
  }

  // Adds whatever pays most for the room that it takes, and keeps the best of all that it saw on the way.
  [[nodiscard]] std::optional<Choice> filled(Choice choice, double noise, Draws draws) const {
    const Screen& screen = pool_.screen();
    std::vector<Offer> offers = drawn_from(offers_[choice.node.type], most_offers, draws);
    const bool for_each_gpu = noise > 0.5;
    double worth = prices_.of(added_by(choice, problem_));
    double fullness = screen.fullness(choice.node, MixPool::usual_limit);
    double to_beat = prices_.of(choice) * 1.001 + 1e-9;
    std::optional<Choice> best;
    Node fuller{choice.node.type};
    while (!offers.empty()) {
      std::optional<std::tuple<Share, double, double>> next;
      double best_rate = 0;
      std::erase_if(offers, [&](const Offer& offer) {
        const Share more{offer.share.service, offer.share.replicas, step_for(choice, offer, for_each_gpu)};
        if (more.count == 0) return true;
        fuller.mix = choice.node.mix;
        fuller.mix = with(std::move(fuller.mix), more);
        const double after = screen.fullness(fuller, MixPool::usual_limit);
        if (after > 1) return true;
        const double gain = offer.price * more.count;
        if (worth + gain > to_beat && pool_.is_candidate(fuller)) {
          to_beat = worth + gain;
          best = {fuller, choice.host};
        }
        const ReplicaLoad& load = *screen.load(fuller.type, more);
        const double taken =
            after - fullness + more.count * std::max({std::min(load.gpu_share(), 1.0), load.memory, 0.01});
        const double rate =
            gain / std::max(taken, 1e-3) * (1 + noise * static_cast<double>(draws()) / Draws::max());
        if (rate > best_rate) {
          best_rate = rate;
          next = {more, gain, after};
        }
        return false;
      });
      if (!next) break;
      choice.node.mix = with(std::move(choice.node.mix), std::get<0>(*next));
      worth += std::get<1>(*next);
      fullness = std::get<2>(*next);
    }
    return best;
  }

  const Problem& problem_;
  const MixPool& pool_;
  const Cover::Prices& prices_;
  Random& random_;
  std::vector<std::vector<Offer>> offers_;  // By type.
};

}  // namespace

Cover::Relaxed relaxation_of(const Problem& problem, MixPool& pool, Random& random, int rounds,
                             double tie_breaker) {
  // The last rounds gain less than the screen can tell.
  constexpr double worthwhile = 0.9995;
  constexpr int patience = 3;
  Cover cover(problem, pool.fleet(), {.tie_breaker = tie_breaker});
  for (const Choice& choice : pool.candidates_for(problem)) cover.add(choice);
  Cover::Relaxed relaxed = cover.relax();
  for (int round = 0, in_vain = 0; round < rounds && in_vain < patience; ++round) {
    if (interrupt_flag()) throw Interrupted();
    for (const Choice& choice : MixBuilder(problem, pool, relaxed.prices, random).gainful_choices())
      cover.add(choice);
    const double before = relaxed.cost;
    relaxed = cover.relax();
    for (const auto& [amount, choice] : relaxed.used) {
      if (choice.host == Choice::no_host) pool.remember(choice.node);
    }
    in_vain = relaxed.cost < before * worthwhile ? 0 : in_vain + 1;
  }
  return relaxed;
}

}  // namespace cotenant::planning
