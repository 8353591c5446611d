#include "planning/fleet/replica_choice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace cotenant::planning {
namespace {

// The first value from `least` to `most` that passes, taking it that all after it pass too.
template <typename Test>
std::optional<int> first_passing(int least, int most, Test passes) {
  int failing = least - 1;
  int passing = least;
  for (int stride = 1; !passes(passing); stride *= 2) {
    if (passing == most) return std::nullopt;
    failing = passing;
    passing = std::min(most, passing + stride);
  }
  while (passing - failing > 1) {
    const int middle = failing + (passing - failing) / 2;
    (passes(middle) ? passing : failing) = middle;
  }
  return passing;
}

Node alone(int type, int service, int replicas) {
  return {type, {{service, replicas, 1}}};
}

std::vector<std::optional<int>> fewest_by_type(MixJudge& judge, int service, Margin margin) {
  const Fleet& fleet = judge.fleet();
  const Service& asked = fleet.services[service];
  std::vector<std::optional<int>> fewest;
  for (int type = 0; type < std::ssize(fleet.types); ++type) {
    const auto holds = [&](int replicas) { return judge.fits(alone(type, service, replicas), margin); };
    fewest.push_back(first_passing(asked.min_replicas, asked.max_replicas, holds));
  }
  return fewest;
}

bool has_a_type(const std::vector<std::optional<int>>& fewest) {
  return std::ranges::any_of(fewest, [](std::optional<int> count) { return count.has_value(); });
}

// Where no count is sure, it is the one beyond which more replicas hardly help.
int safest_count(MixJudge& judge, int type, int service, int fewest) {
  constexpr double hardly = 0.97;
  const int most =
      std::min(judge.fleet().services[service].max_replicas, 2 * fewest + extra_replicas_searched);
  const auto trial = [&](int replicas) {
    return judge.trial_of(alone(type, service, replicas), Margin::optimistic);
  };
  const double best = trial(most).time_pressure;
  return first_passing(fewest, most,
                       [&](int replicas) {
                         return trial(replicas).fits() && hardly * trial(replicas).time_pressure <= best;
                       })
      .value_or(fewest);
}

}  // namespace

int cheapest_type_alone(const Fleet& fleet, const ServiceNeeds& needs) {
  const auto cost_on = [&](int type) {
    return needs.fewest[type] ? *needs.fewest[type] * fleet.types[type].gpu_cost()
                              : std::numeric_limits<double>::infinity();
  };
  int best = 0;
  for (int type = 1; type < std::ssize(fleet.types); ++type) {
    if (cost_on(type) < cost_on(best)) best = type;
  }
  return best;
}

std::vector<int> counts_to_try(const Fleet& fleet, const ServiceNeeds& needs,
                               const std::vector<bool>& offered, bool all_nearby) {
  std::set<int> counts;
  for (std::size_t type = 0; type < offered.size(); ++type) {
    if (!offered[type] || !needs.fewest[type]) continue;
    const int fewest = *needs.fewest[type];
    counts.insert(fewest);
    if (!needs.at_ease[type]) counts.insert({fewest + 1, fewest * 5 / 4, fewest * 3 / 2, fewest * 2});
    for (int extra = 1; all_nearby && extra <= extra_replicas_searched; ++extra)
      counts.insert(fewest + extra);
  }
  return {counts.begin(), counts.upper_bound(fleet.services[needs.service].max_replicas)};
}

ServiceNeeds needs_of(MixJudge& judge, int service, Margin margin) {
  constexpr double pressure_at_ease = 0.3;
  const Fleet& fleet = judge.fleet();
  const Service& asked = fleet.services[service];
  ServiceNeeds needs{.service = service, .fewest = fewest_by_type(judge, service, margin)};
  if (!has_a_type(needs.fewest) && margin == Margin::cautious) {
    needs.fewest = fewest_by_type(judge, service, Margin::optimistic);
    for (int type = 0; type < std::ssize(fleet.types); ++type) {
      if (needs.fewest[type]) needs.fewest[type] = safest_count(judge, type, service, *needs.fewest[type]);
    }
    if (has_a_type(needs.fewest)) judge.excuse(service, needs.fewest);
  }
  for (int type = 0; type < std::ssize(fleet.types); ++type) {
    needs.at_ease.push_back(needs.fewest[type] == 1 &&
                            judge.trial_of(alone(type, service, 1), margin).time_pressure < pressure_at_ease);
  }
  if (has_a_type(needs.fewest)) return needs;

  // The first type that it may use tells why.
  const auto usable = std::ranges::find_if(fleet.types, [&](const GpuType& type) {
    return asked.gpu_types.empty() || type.name == asked.gpu_types.front();
  });
  needs.impossible =
      judge
          .trial_of(alone(static_cast<int>(usable - fleet.types.begin()), service, asked.max_replicas),
                    Margin::optimistic)
          .miss;
  if (needs.impossible && needs.impossible->limit == Limit::latency)
    needs.impossible->reason += ", even with a whole " + usable->name + " for each replica";
  return needs;
}

}  // namespace cotenant::planning
