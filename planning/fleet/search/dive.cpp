#include "planning/fleet/search/dive.hpp"

#include <algorithm>
#include <cmath>

namespace cotenant::planning {
namespace {

// Each replica is one more thing to run, so another must save at least this share of a node.
constexpr double worth_a_replica = 0.004;
constexpr int first_rounds = 40;
constexpr int later_rounds = 6;

// Those that do not compete for a replica or a host.
Solution most_used(const Cover::Relaxed& relaxed, Problem problem, const MixPool& pool) {
  constexpr double share_at_a_time = 0.2;
  constexpr double well_used = 0.3;
  double all = 0;
  for (const auto& [amount, choice] : relaxed.used) all += amount;
  Solution batch;
  std::set<int> hosts;
  for (const auto& [amount, choice] : relaxed.used) {
    if (!batch.empty() && (amount < well_used || static_cast<double>(batch.size()) >= share_at_a_time * all))
      break;
    if (choice.host != Choice::no_host && !hosts.insert(choice.host).second) continue;
    for (int copy = 0;
         copy < std::max(1, static_cast<int>(amount + 1e-6)) && trimmed(choice, problem) == choice; ++copy) {
      take(problem, choice, pool.fleet());
      batch.push_back(choice);
    }
  }
  return batch;
}

}  // namespace

void rehearse(const Problem& problem, MixPool& pool, Random& random, int times) {
  constexpr double worth_a_glance = 0.15;
  for (int time = 0; time < times; ++time) {
    std::vector<Node> untried;
    for (const auto& [amount, choice] :
         relaxation_of(problem, pool, random, first_rounds, worth_a_replica).used) {
      if (amount > worth_a_glance && pool.verdict_on(choice.node) == MixPool::Verdict::untried)
        untried.push_back(choice.node);
    }
    if (untried.empty()) return;
    pool.test(untried, MixPool::Care::glance);
  }
}

std::optional<Solution> dive(const Problem& problem, MixPool& pool, Random& random, MixPool::Care care,
                             double to_beat) {
  const Fleet& fleet = pool.fleet();
  Problem rest = problem;
  Solution solution;
  while (!rest.wants.empty()) {
    const bool has_a_choice =
        std::ranges::any_of(rest.wants, [](const Want& want) { return want.counts.size() > 1; });
    const Cover::Relaxed relaxed =
        relaxation_of(rest, pool, random, solution.empty() ? first_rounds : later_rounds,
                      has_a_choice ? worth_a_replica : 0);
    if (!has_a_choice && price_of(solution, problem, fleet) + relaxed.cost >= to_beat * cheaper_by)
      return std::nullopt;
    const Solution batch = most_used(relaxed, rest, pool);
    pool.test(nodes_of(batch), care);
    for (const Choice& choice : batch) {
      if (pool.verdict_on(choice.node) == MixPool::Verdict::holds) adopt(solution, rest, choice, fleet);
    }
  }
  return price_of(solution, problem, fleet) < to_beat * cheaper_by ? std::optional(solution) : std::nullopt;
}

}  // namespace cotenant::planning
