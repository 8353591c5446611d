#include "planning/fleet/search/search.hpp"

#include <algorithm>

#include "planning/fleet/search/dive.hpp"
#include "planning/fleet/search/settle.hpp"

namespace cotenant::planning {
namespace {

// A linear program takes far more than twice as long at twice the size, and so many services already give
// each other all the choice that they need.
constexpr std::size_t most_in_a_block = 200;
constexpr int rehearsals = 3;

// Services are sorted by their work, so dealing them out gives each block some of every kind.
std::vector<std::vector<Want>> blocks_of(const std::vector<Want>& wants) {
  std::vector<std::vector<Want>> blocks((wants.size() + most_in_a_block - 1) / most_in_a_block);
  for (std::size_t index = 0; index < wants.size(); ++index)
    blocks[index % blocks.size()].push_back(wants[index]);
  return blocks;
}

// With its share of the machines that are left.
Problem block_problem(Problem rest, std::vector<Want> block, std::size_t blocks_left) {
  rest.wants = std::move(block);
  for (Supply& supply : rest.supply) {
    if (supply.machines) *supply.machines /= static_cast<int>(blocks_left);
  }
  return rest;
}

// Just under a machine, where all cost the same. Otherwise one type may replace another.
double least_saving(const Problem& problem, const Fleet& fleet) {
  std::set<double> costs;
  for (std::size_t type = 0; type < fleet.types.size(); ++type) {
    if (problem.supply[type].offered) costs.insert(fleet.types[type].machine_cost());
  }
  return costs.size() == 1 ? 0.99 * *costs.begin() : 0;
}

}  // namespace

// The search has its own fixed draws: `seed` varies the simulations alone.
Search::Search(MixJudge& judge, const std::vector<ServiceNeeds>& needs, Margin margin, int threads)
    : needs_(needs),
      judge_(judge),
      margin_(margin),
      threads_(threads),
      pool_(judge, margin, threads),
      random_(random_for(0, "search")) {}

Problem Search::with_counts(Problem problem, bool all_nearby) const {
  std::vector<bool> offered(problem.supply.size());
  for (std::size_t type = 0; type < offered.size(); ++type) offered[type] = problem.supply[type].offered;
  for (Want& want : problem.wants) {
    if (want.counts.empty())
      want.counts = counts_to_try(pool_.fleet(), needs_[want.service], offered, all_nearby);
  }
  return problem;
}

Solution Search::dived(const Problem& problem) {
  pool_.admit(problem);
  rehearse(problem, pool_, random_, rehearsals);
  return *dive(problem, pool_, random_,
               problem.wants.size() <= few_services ? MixPool::Care::thorough : MixPool::Care::quick);
}

void Search::improve_few(const Problem& asked, double floor, Diligence diligence, Found& found) {
  const Fleet& fleet = pool_.fleet();
  const auto price = [&](const Solution& solution) { return price_of(solution, asked, fleet); };
  const Problem nearby = with_counts(asked, true);
  pool_.admit(nearby);
  const Settled settled = settle_exactly(nearby, pool_, found.solution);
  found.optimal = settled == Settled::proven || price(found.solution) * cheaper_by <= floor;
  if (found.optimal || diligence == Diligence::brief) return;
  // Each type gets the very search that it would get alone, so that offering another never makes a plan
  // dearer.
  const auto offered = std::ranges::count(asked.supply, true, &Supply::offered);
  for (std::size_t type = 0; type < asked.supply.size() && offered > 1 && asked.hosts.empty(); ++type) {
    const Problem alone = only_on(asked, type);
    const auto can_use = [&](const Want& want) {
      return want.counts.empty() && needs_[want.service].fewest[type];
    };
    if (!alone.supply[type].offered || !std::ranges::all_of(alone.wants, can_use)) continue;
    // No search does that much better than the relaxation.
    constexpr double out_of_reach = 1.25;
    if (estimate(alone).cost > out_of_reach * price(found.solution)) continue;
    const Found on_it = Search(judge_, needs_, margin_, threads_).cheapest(alone);
    if (on_it.interrupted) throw Interrupted();
    pool_.test(nodes_of(on_it.solution), MixPool::Care::thorough);
    if (price(on_it.solution) < price(found.solution)) found.solution = on_it.solution;
  }
  if (settled == Settled::too_many_mixes) try_for_cheaper(nearby, found.solution);
}

// A dive builds mixes for just what is left over, which no list of good mixes is sure to have. It depends on
// its draws, so there are several.
void Search::try_for_cheaper(const Problem& problem, Solution& solution) {
  constexpr int dives = 3;
  const Fleet& fleet = pool_.fleet();
  for (int tried = 0; tried < dives; ++tried) {
    const double to_beat = price_of(solution, problem, fleet) - least_saving(problem, fleet);
    if (relaxation_of(problem, pool_, random_, 5, 0).cost >= to_beat) return;
    if (auto cheaper = dive(problem, pool_, random_, MixPool::Care::thorough, to_beat))
      solution = *std::move(cheaper);
  }
  settle_roughly(problem, pool_, random_, solution);
}

Search::Found Search::cheapest(const Problem& problem, double floor,
                               const std::function<void(double)>& on_progress, Diligence diligence) {
  const Fleet& fleet = pool_.fleet();
  Found found{.optimal = problem.wants.empty()};
  Problem rest = with_counts(problem, false);
  const std::vector<std::vector<Want>> blocks = blocks_of(rest.wants);
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    const Problem block = block_problem(rest, blocks[index], blocks.size() - index);
    for (const Choice& choice : dived(block)) adopt(found.solution, rest, choice, fleet);
    try {
      if (!problem.wants.empty() && problem.wants.size() <= few_services)
        improve_few(problem, floor, diligence, found);
      found.relaxed_cost += relaxation_of(block, pool_, random_, 40, 0).cost;
    } catch (const Interrupted&) {
      if (index + 1 < blocks.size()) throw;
      found.interrupted = true;
    }
    if (on_progress) on_progress(static_cast<double>(index + 1) / static_cast<double>(blocks.size()));
  }
  found.optimal |= price_of(found.solution, problem, fleet) * cheaper_by <= floor;
  return found;
}

std::optional<Solution> Search::cheaper_than(const Problem& problem, double price) {
  pool_.admit(problem);
  return dive(problem, pool_, random_, MixPool::Care::quick, price);
}

Search::Estimate Search::estimate(const Problem& problem) {
  const Problem all = with_counts(problem, false);
  const std::vector<std::vector<Want>> blocks = blocks_of(all.wants);
  // One block stands for all.
  const Problem block = block_problem(all, blocks.front(), blocks.size());
  pool_.admit(block);
  rehearse(block, pool_, random_, 2);
  const Cover::Relaxed relaxed = relaxation_of(block, pool_, random_, 40, 0);
  const double scale = static_cast<double>(all.wants.size()) / static_cast<double>(block.wants.size());
  return {relaxed.cost * scale, relaxed.gpus * scale};
}

}  // namespace cotenant::planning
