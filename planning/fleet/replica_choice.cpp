#include "planning/fleet/replica_choice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace cotenant::planning {
namespace {

constexpr int densest = 64;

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

// How many such replicas share a GPU. Neighbours like itself are a fair guess at those that it will get.
int density_of(MixJudge& judge, int type, int service, int replicas) {
  const int gpus = judge.fleet().types[type].per_node;
  const auto crowded = [&](int count) {
    return !judge.promising({type, {{service, replicas, count * gpus}}});
  };
  return first_passing(2, densest, crowded).value_or(densest + 1) - 1;
}

Duration slack_of(const Trial& trial) {
  Duration slack = Duration::max();
  for (const BoundEstimate& estimate : trial.tenants.front().bounds) {
    slack = std::min(slack, estimate.bound.limit - from_microseconds(estimate.microseconds.value));
  }
  return slack;
}

// More replicas than the fewest are each less pressed, and so may share where the fewest cannot.
void choose_replicas(MixJudge& judge, ServiceNeeds& needs) {
  const Fleet& fleet = judge.fleet();
  const int most = fleet.services[needs.service].max_replicas;
  double lowest_cost = std::numeric_limits<double>::infinity();
  for (int type = 0; type < std::ssize(fleet.types); ++type) {
    if (!needs.fewest[type]) continue;
    const int fewest = *needs.fewest[type];
    const bool at_ease = fewest == 1 && judge.trial_of(alone(type, needs.service, 1)).pressure < 0.5;
    std::set<int> counts{fewest};
    if (!at_ease) counts.insert({fewest + 1, fewest * 5 / 4, fewest * 3 / 2, fewest * 2});
    for (const int replicas : counts) {
      if (replicas > most) break;
      const bool has_a_choice = fleet.types.size() > 1 || (!at_ease && fewest < most);
      const int density = has_a_choice ? density_of(judge, type, needs.service, replicas) : 1;
      const double cost = fleet.types[type].gpu_cost() * replicas / density;
      // The estimate is rough, and each replica is one more thing to run.
      constexpr double worth_a_change = 0.9;
      const Node node = alone(type, needs.service, replicas);
      if (cost >= lowest_cost * (replicas > needs.replicas ? worth_a_change : 1) || !judge.fits(node))
        continue;
      lowest_cost = cost;
      needs.replicas = replicas;
      needs.replica_cost = cost / replicas;
      needs.slack = slack_of(judge.trial_of(node));
    }
  }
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

ServiceNeeds needs_of(MixJudge& judge, int service) {
  const Fleet& fleet = judge.fleet();
  const Service& asked = fleet.services[service];
  ServiceNeeds needs{.service = service};
  for (int type = 0; type < std::ssize(fleet.types); ++type) {
    const auto holds = [&](int replicas) { return judge.fits(alone(type, service, replicas)); };
    needs.fewest.push_back(first_passing(asked.min_replicas, asked.max_replicas, holds));
  }
  choose_replicas(judge, needs);
  if (needs.replicas > 0) return needs;
  // The first type that it may use tells why.
  const auto usable = std::ranges::find_if(fleet.types, [&](const GpuType& type) {
    return asked.gpu_types.empty() || type.name == asked.gpu_types.front();
  });
  needs.impossible =
      judge.trial_of(alone(static_cast<int>(usable - fleet.types.begin()), service, asked.max_replicas)).miss;
  return needs;
}

}  // namespace cotenant::planning
