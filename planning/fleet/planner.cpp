#include "planning/fleet/planner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "planning/fleet/change/fewest_changes.hpp"
#include "planning/fleet/change/pins.hpp"
#include "planning/parallel.hpp"

namespace cotenant::planning {
namespace {

std::vector<ServiceNeeds> needs_of_all(MixJudge& judge, Margin margin, int threads,
                                       const Planner::Progress& on_progress) {
  std::vector<ServiceNeeds> needs(judge.fleet().services.size());
  std::mutex reporting;
  double done = 0;
  judge.share_threads(threads, needs.size());
  parallel_for(needs.size(), threads, [&](std::size_t service) {
    needs[service] = needs_of(judge, static_cast<int>(service), margin);
    const std::scoped_lock lock(reporting);
    on_progress(++done / static_cast<double>(needs.size()));
  });
  return needs;
}

Miss conflict_on(const Placed& placed, MixJudge& judge, Margin margin) {
  std::vector<std::string> names;
  names.reserve(placed.node.mix.size());
  for (const Share& share : placed.node.mix)
    names.push_back(judge.fleet().services[share.service].tenant.name);
  std::ranges::sort(names);
  Miss miss = judge.trial_of(placed.node, margin)
                  .miss.value_or(Miss{.reason = "a limit lies within the model's error"});
  miss.reason = fmt::format("the replicas of {} that are pinned to {} do not hold there: {}",
                            fmt::join(names, " and "), placed.site.name, miss.reason);
  return miss;
}

std::optional<Placed> pinned_beyond_count(Layout layout, const Fleet& fleet) {
  std::erase_if(layout, [](const Placed& placed) { return placed.pinned.empty(); });
  const std::vector<int> lacking = machines_short(layout, fleet);
  const auto last = std::find_if(layout.rbegin(), layout.rend(),
                                 [&](const Placed& placed) { return lacking[placed.node.type] > 0; });
  return last == layout.rend() ? std::nullopt : std::optional(*last);
}

// Those that save most for each replica that has to move come first.
std::vector<std::string> machines_to_empty(const Layout& layout, const Fleet& fleet) {
  const std::vector<int> lacking = machines_short(layout, fleet);
  std::map<std::string, double> efforts;
  for (const Placed& placed : layout) {
    const double saving = fleet.types[placed.node.type].machine_cost() +
                          (lacking[placed.node.type] > 0 ? price_beyond_count(fleet) : 0);
    efforts[machine_of(placed, fleet)] += replicas_in(placed.node.mix) / saving;
  }
  for (const Placed& placed : layout) {
    if (!placed.pinned.empty()) efforts.erase(machine_of(placed, fleet));
  }
  std::vector<std::string> machines;
  machines.reserve(efforts.size());
  for (const auto& [machine, effort] : efforts) machines.push_back(machine);
  std::ranges::stable_sort(machines, {}, [&](const std::string& machine) { return efforts[machine]; });
  return machines;
}

}  // namespace

Planner::Planner(MixJudge& judge, Margin margin, Layout present, int threads, const Progress& on_progress)
    : judge_(judge),
      fleet_(judge.fleet()),
      margin_(margin),
      present_(std::move(present)),
      needs_(needs_of_all(judge, margin, threads, on_progress)),
      search_(judge, needs_, margin, threads) {
  settle_pins();
}

void Planner::settle_pins() {
  while (true) {
    standing_ = with_pins(present_, judge_, needs_, margin_);
    if (const std::optional<Placed> lost = pinned_beyond_count(standing_, fleet_)) {
      const Miss miss{Limit::clients, "",
                      fmt::format("it is pinned to {}, for which the `count` of {} leaves no GPU",
                                  lost->site.name, fleet_.types[lost->node.type].name)};
      for (const Share& share : lost->pinned) needs_[share.service].impossible = miss;
      continue;
    }
    const std::optional<Placed> conflict =
        fewest_changes(pinned_part(standing_), judge_, search_.pool(), needs_).conflict;
    if (!conflict) return;
    for (const Share& share : conflict->node.mix)
      needs_[share.service].impossible = conflict_on(*conflict, judge_, margin_);
  }
}

std::vector<ServiceNeeds> Planner::possible_needs() const {
  std::vector<ServiceNeeds> possible = needs_;
  std::erase_if(possible, [](const ServiceNeeds& service) { return service.impossible.has_value(); });
  return possible;
}

std::vector<Want> Planner::with_absent_services(const Layout& standing, std::vector<Want> wants,
                                                bool fewest) const {
  std::vector<bool> is_there(needs_.size());
  for (const Placed& placed : standing) {
    for (const Share& share : placed.node.mix) is_there[share.service] = true;
  }
  std::vector<bool> owned(fleet_.types.size());
  for (std::size_t type = 0; type < owned.size(); ++type) owned[type] = fleet_.types[type].count != 0;
  for (const ServiceNeeds& service : possible_needs()) {
    if (is_there[service.service]) continue;
    Want& want = wants.emplace_back(Want{service.service});
    if (const std::vector<int> counts = counts_to_try(fleet_, service, owned, false);
        fewest && !counts.empty())
      want.counts = {counts.front()};
  }
  return wants;
}

Planner::Fresh Planner::fresh(double floor, const Progress& on_progress, Diligence diligence) {
  const Layout pinned = pinned_part(standing_);
  Kept kept = fewest_changes(pinned, judge_, search_.pool(), needs_);
  const double paid = cost_of(kept.layout, fleet_);
  const Search::Found found = search_.cheapest(
      problem_beside(kept.layout, with_absent_services(pinned, std::move(kept.wants), false), fleet_),
      floor - paid, on_progress, diligence);
  Fresh fresh{.layout = extended(kept.layout, found.solution, present_, fleet_),
              .relaxed_cost = paid + found.relaxed_cost,
              // The counts of pinned services were settled without the others in view.
              .optimal = found.optimal && kept.layout.empty(),
              .interrupted = found.interrupted};
  fresh.optimal |= price_of(fresh.layout, fleet_) * cheaper_by <= floor;
  if (fresh.optimal || needs_.size() <= Search::few_services) return fresh;
  if (std::vector<Layout> cheaper = thinned(fresh.layout); !cheaper.empty())
    fresh.layout = std::move(cheaper.back());
  return fresh;
}

Search::Estimate Planner::estimate() {
  Problem problem = problem_beside({}, with_absent_services({}, {}, false), fleet_);
  for (Supply& supply : problem.supply) supply.machines.reset();
  return search_.estimate(problem);
}

Layout Planner::repaired(Homes homes) {
  Kept kept = fewest_changes(standing_, judge_, search_.pool(), needs_);
  // Only a search that was cut off ends so, for the pins hold by themselves.
  if (kept.conflict) return fresh(0, {}).layout;
  const auto may_take = [&](const Placed& placed) {
    const auto before =
        std::ranges::find(standing_, placed.site.name, [](const Placed& each) { return each.site.name; });
    return homes == Homes::any || (!fleet_.types[placed.node.type].mode().partitions &&
                                   replicas_in(before->node.mix) == replicas_in(placed.node.mix));
  };
  const std::size_t closed = std::ranges::stable_partition(kept.layout, may_take).size();
  Problem problem =
      problem_beside(kept.layout, with_absent_services(standing_, std::move(kept.wants), true), fleet_);
  problem.hosts.resize(problem.hosts.size() - closed);
  const Search::Found found = search_.cheapest(problem);
  if (found.interrupted) throw Interrupted();
  return extended(kept.layout, found.solution, present_, fleet_);
}

std::optional<Layout> Planner::without_machine(const Layout& layout, const std::string& machine) {
  Layout others;
  Mix leaving;
  for (const Placed& placed : layout) {
    if (machine_of(placed, fleet_) != machine) others.push_back(placed);
    for (const Share& share : machine_of(placed, fleet_) == machine ? placed.node.mix : Mix{})
      leaving = with(std::move(leaving), share);
  }
  std::vector<Want> wants;
  for (const Share& share : leaving)
    wants.push_back({share.service, {share.replicas}, share.replicas - share.count});
  const std::optional<Solution> solution = search_.cheaper_than(
      problem_beside(others, std::move(wants), fleet_), price_of(layout, fleet_) - price_of(others, fleet_));
  if (!solution) return std::nullopt;
  return extended(std::move(others), *solution, present_, fleet_);
}

std::vector<Layout> Planner::thinned(Layout layout) {
  constexpr std::size_t most_failures = 6;
  std::vector<Layout> cheaper;
  std::set<std::string> failed;
  try {
    while (failed.size() < most_failures) {
      const std::vector<std::string> machines = machines_to_empty(layout, fleet_);
      const auto next = std::ranges::find_if(
          machines, [&](const std::string& machine) { return !failed.contains(machine); });
      if (next == machines.end()) break;
      if (std::optional<Layout> thinner = without_machine(layout, *next)) {
        layout = cheaper.emplace_back(*std::move(thinner));
      } else {
        failed.insert(*next);
      }
    }
  } catch (const Interrupted&) {
    return cheaper;
  }
  return cheaper;
}

}  // namespace cotenant::planning
