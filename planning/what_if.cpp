#include "planning/what_if.hpp"

#include "planning/advice.hpp"
#include "planning/demand.hpp"
#include "planning/what_if_run.hpp"
#include "scenario/read_profile.hpp"

namespace cotenant {
namespace {

// A run alone takes a twentieth of the replica's requests, but no fewer than this, which settle a p99.
constexpr std::int64_t fewest_solo_requests = 2000;

ProfilePtr profile_for(const Scenario& scenario, const Origin& origin) {
  if (origin.source == Source::simulated) return scenario.gpu;
  const auto is_the_card = [&](const ProfilePtr& profile) {
    return profile && profile->name == origin.gpu && profile->sm_count == origin.sm_count;
  };
  if (is_the_card(scenario.gpu)) return scenario.gpu;
  for (const std::string& id : built_in_profiles()) {
    if (ProfilePtr profile = load_profile(id); is_the_card(profile)) return profile;
  }
  return nullptr;
}

// `empty` is the scenario without its tenants.
Scenario alone_on_the_card(Scenario empty, Tenant tenant, const TenantLatency& shared) {
  // No part of a log stands for the whole.
  if (!std::holds_alternative<Replay>(tenant.arrivals)) {
    const std::int64_t each =
        (shared.latency.count() + shared.unfinished + tenant.replicas - 1) / tenant.replicas;
    // A queue may grow alone too, and a shorter run would then seem faster.
    tenant.max_requests =
        shared.overloaded ? each : std::min(each, std::max(fewest_solo_requests, each / 20));
    empty.warmup = {};
  }

  if (!empty.mode().takes_turns) empty.sharing = Sharing::time_slicing;
  empty.tenants.push_back(part_of(std::move(tenant), 1));
  return empty;
}

Alone against_alone(const Distribution& shared, const Distribution& alone, bool checked_on_hardware) {
  const auto slowdown = [&](double quantile) {
    return ratio(std::max(shared.quantile(quantile), 1ns), std::max(alone.quantile(quantile), 1ns));
  };
  return {.requests = alone.count(),
          .p50 = alone.quantile(0.5),
          .p99 = alone.quantile(0.99),
          .p50_slowdown = slowdown(0.5),
          .p99_slowdown = slowdown(0.99),
          .checked_on_hardware = checked_on_hardware};
}

void add_alone(const Scenario& scenario, Summary& summary) {
  const bool was_alone = summary.replicas.size() == 1 && summary.origin.source == Source::simulated &&
                         scenario.sharing == Sharing::time_slicing;
  Scenario empty = scenario;
  empty.tenants.clear();
  for (std::size_t index = 0; index < summary.tenants.size(); ++index) {
    TenantSummary& tenant = summary.tenants[index];
    const Distribution& shared = tenant.served.latency;
    if (shared.empty()) continue;
    const std::optional<WhatIfRun> run =
        was_alone ? WhatIfRun{{tenant.served}, summary.origin.checked_on_hardware}
                  : simulate_what_if(alone_on_the_card(empty, scenario.tenants[index], tenant.served));
    if (!run || run->tenants.front().latency.empty()) continue;
    tenant.alone = against_alone(shared, run->tenants.front().latency, run->checked_on_hardware);
  }
}

}  // namespace

void add_what_if(const Scenario& scenario, Summary& summary) {
  if (summary.origin.interrupted) return;
  Scenario simulated = scenario;
  simulated.gpu = profile_for(scenario, summary.origin);
  if (!simulated.gpu) return;
  summary.what_if_gpu = simulated.gpu->id;
  add_alone(simulated, summary);
  summary.advice = advice_for(simulated, summary);
}

}  // namespace cotenant
