#include "planning/advice.hpp"

#include <map>
#include <tuple>

#include "base/log.hpp"
#include "planning/trial/effort.hpp"
#include "planning/what_if.hpp"

namespace cotenant::planning {
namespace {

constexpr std::size_t most_advised_tenants = 3;
// Of each advised tenant in a trial, unless the run itself had fewer or its percentile needs more.
constexpr std::int64_t advice_requests = 5000;
// Of all tenants in a trial: about a second of simulating.
constexpr double most_advice_requests = 2e6;

double requests_due_of(const analysis::TenantSummary& tenant) {
  return static_cast<double>(tenant.served.latency.count() + tenant.served.unfinished);
}

// The part of the run that a trial repeats.
double trial_share(const Scenario& scenario, const analysis::Summary& summary,
                   const std::vector<int>& advised) {
  if (!can_be_shortened(scenario)) return 1;
  double share = 0;
  for (const int index : advised) {
    const analysis::TenantSummary& tenant = summary.tenants[index];
    std::int64_t wanted = advice_requests;
    for (const analysis::BoundOutcome& bound : tenant.slo->latency) {
      // A longer run has a larger maximum.
      if (bound.bound.quantile == 1.0) return 1;
      wanted = std::max(wanted, 2 * bound.requests_needed);
    }
    share = std::max(share, static_cast<double>(wanted) / std::max(requests_due_of(tenant), 1.0));
  }
  return std::min(share, 1.0);
}

bool keeps_up_with_slo(const analysis::TenantLatency& tenant) {
  const std::optional<analysis::SloOutcome> outcome = tenant.slo_outcome();
  return !outcome || outcome->met;
}

// The tenants that might be in this one's way, itself included: by blame, and with none by their share of the
// GPU.
std::vector<int> suspects_for(const analysis::Summary& summary, int victim) {
  const analysis::TenantSummary& tenant = summary.tenants[victim];
  std::vector<Duration> caused(summary.tenants.size());
  for (const analysis::Blame* blame : {&tenant.blame.mean, &tenant.tail_blame.mean}) {
    std::ranges::transform(caused, blame->causes(victim), caused.begin(), std::plus{});
    // Fewer replicas do nothing for the queue that each would have alone.
    caused[victim] -= blame->queue_alone();
  }
  const auto weight = [&](int other) { return std::tuple(caused[other], summary.tenants[other].gpu_share); };
  std::vector<int> suspects(summary.tenants.size());
  std::iota(suspects.begin(), suspects.end(), 0);
  std::ranges::stable_sort(suspects, std::greater{}, weight);
  return suspects;
}

// Simulates each change once, however many tenants ask about it.
class ChangeTrials {
 public:
  explicit ChangeTrials(Scenario scenario) : scenario_(std::move(scenario)) {}

  // The advice with its evidence, if its tenant then meets its SLO.
  std::optional<analysis::Advice> confirm(analysis::Advice advice) {
    const auto [entry, is_new] = runs_.try_emplace({advice.change, advice.changed, advice.replicas});
    if (is_new) entry->second = simulate_what_if(changed_by(advice));
    const std::optional<WhatIfRun>& run = entry->second;
    if (!run) return std::nullopt;
    const bool moves = advice.change == analysis::Advice::Change::move_neighbour;
    const auto in_run = [&](int index) -> const analysis::TenantLatency& {
      return run->tenants[index - (moves && advice.changed < index ? 1 : 0)];
    };
    const analysis::TenantLatency& tenant = in_run(advice.tenant);
    if (!keeps_up_with_slo(tenant)) return std::nullopt;
    advice.simulated = scenario_.duration;
    advice.requests = tenant.latency.count() + tenant.unfinished;
    advice.outcome = *tenant.slo_outcome();
    advice.checked_on_hardware = run->checked_on_hardware;
    for (int other = 0; other < std::ssize(scenario_.tenants); ++other) {
      if (moves && other == advice.changed) continue;
      if (!keeps_up_with_slo(in_run(other))) advice.still_missing.push_back(other);
    }
    return advice;
  }

  [[nodiscard]] bool may_use_mps() const {
    const auto needs_isolation = [](const Tenant& tenant) { return tenant.isolation != Isolation::none; };
    return scenario_.mode().takes_turns && std::ranges::none_of(scenario_.tenants, needs_isolation);
  }

  // The most replicas of `changed` with which the tenant meets its SLO, by bisection.
  std::optional<analysis::Advice> fewer_replicas(int tenant, int changed) {
    std::optional<analysis::Advice> best;
    int too_many = scenario_.tenants[changed].replicas;
    for (int fit = 0; too_many - fit > 1;) {
      const int replicas = (fit + too_many) / 2;
      const std::optional<analysis::Advice> advice =
          confirm({analysis::Advice::Change::fewer_replicas, tenant, changed, replicas});
      (advice ? fit : too_many) = replicas;
      if (advice) best = advice;
    }
    return best;
  }

 private:
  [[nodiscard]] Scenario changed_by(const analysis::Advice& advice) const {
    Scenario changed = scenario_;
    switch (advice.change) {
      case analysis::Advice::Change::fewer_replicas:
        changed.tenants[advice.changed].replicas = advice.replicas;
        break;
      case analysis::Advice::Change::mps:
        changed.sharing = Sharing::mps;
        break;
      case analysis::Advice::Change::move_neighbour:
        changed.tenants.erase(changed.tenants.begin() + advice.changed);
        break;
    }
    return changed;
  }

  Scenario scenario_;
  std::map<std::tuple<analysis::Advice::Change, int, int>, std::optional<WhatIfRun>> runs_;
};

void advise(const analysis::Summary& summary, int tenant, ChangeTrials& trials,
            std::vector<analysis::Advice>& found) {
  const auto keep = [&](const std::optional<analysis::Advice>& advice) {
    if (advice) found.push_back(*advice);
  };
  const std::vector<int> suspects = suspects_for(summary, tenant);
  const auto replicated =
      std::ranges::find_if(suspects, [&](int other) { return summary.tenants[other].replicas > 1; });
  if (replicated != suspects.end()) keep(trials.fewer_replicas(tenant, *replicated));
  if (trials.may_use_mps()) {
    keep(trials.confirm({analysis::Advice::Change::mps, tenant}));
  }
  const auto neighbour = std::ranges::find_if(suspects, [&](int other) { return other != tenant; });
  if (neighbour != suspects.end())
    keep(trials.confirm({analysis::Advice::Change::move_neighbour, tenant, *neighbour}));
}

}  // namespace

std::vector<analysis::Advice> advice_for(const Scenario& scenario, const analysis::Summary& summary) {
  std::vector<int> advised;
  double requests = 0;
  for (int index = 0; index < std::ssize(summary.tenants); ++index) {
    const analysis::TenantSummary& tenant = summary.tenants[index];
    if (tenant.slo && !tenant.slo->met && advised.size() < most_advised_tenants) advised.push_back(index);
    requests += requests_due_of(tenant);
  }
  if (advised.empty() || summary.replicas.size() == 1) return {};
  const double share = trial_share(scenario, summary, advised);
  if (requests * share > most_advice_requests) {
    log::info(
        "no advice: simulating changes to a run this long would take too long; try a shorter --duration");
    return {};
  }
  Scenario trial = lengthened(scenario, share);

  // A change proves nothing if the trial meets the SLO without it.
  if (share < 1 || summary.origin.source == Source::measured) {
    const std::optional<WhatIfRun> unchanged = simulate_what_if(trial);
    std::erase_if(advised,
                  [&](int tenant) { return !unchanged || keeps_up_with_slo(unchanged->tenants[tenant]); });
  }
  ChangeTrials trials(std::move(trial));
  std::vector<analysis::Advice> found;
  for (const int tenant : advised) advise(summary, tenant, trials, found);
  return found;
}

}  // namespace cotenant::planning
