#include "planning/what_if.hpp"

#include "analysis/latency/latency_analysis.hpp"
#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "planning/advice.hpp"
#include "scenario/read_profile.hpp"
#include "sim/simulate.hpp"
#include "workloads/demand.hpp"

namespace cotenant::planning {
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
Scenario alone_on_the_card(Scenario empty, Tenant tenant, const analysis::TenantLatency& shared) {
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
  empty.tenants.push_back(workloads::part_of(std::move(tenant), 1));
  return empty;
}

analysis::Alone against_alone(const analysis::Distribution& shared, const analysis::Distribution& alone,
                              bool checked_on_hardware) {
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

void add_alone(const Scenario& scenario, analysis::Summary& summary) {
  const bool was_alone = summary.replicas.size() == 1 && summary.origin.source == Source::simulated &&
                         scenario.sharing == Sharing::time_slicing;
  Scenario empty = scenario;
  empty.tenants.clear();
  for (std::size_t index = 0; index < summary.tenants.size(); ++index) {
    analysis::TenantSummary& tenant = summary.tenants[index];
    const analysis::Distribution& shared = tenant.served.latency;
    if (shared.empty()) continue;
    const std::optional<WhatIfRun> run =
        was_alone ? WhatIfRun{{tenant.served}, summary.origin.checked_on_hardware}
                  : simulate_what_if(alone_on_the_card(empty, scenario.tenants[index], tenant.served));
    if (!run || run->tenants.front().latency.empty()) continue;
    tenant.alone = against_alone(shared, run->tenants.front().latency, run->checked_on_hardware);
  }
}

}  // namespace

std::optional<WhatIfRun> simulate_what_if(const Scenario& scenario) {
  if (interrupt_flag()) return std::nullopt;
  NameTable names;
  analysis::LatencyAnalysis latency(scenario);
  try {
    const Origin origin = sim::simulate(scenario, names, latency, {.stop = &interrupt_flag()});
    if (!origin.interrupted) return WhatIfRun{latency.tenants(), origin.checked_on_hardware};
  } catch (const InputError& refusal) {
    log::debug(std::string("what-if left out: ") + refusal.what());
  }
  return std::nullopt;
}

void add_what_if(const Scenario& scenario, analysis::Summary& summary) {
  if (summary.origin.interrupted) return;
  Scenario simulated = scenario;
  simulated.gpu = profile_for(scenario, summary.origin);
  if (!simulated.gpu) return;
  summary.what_if_gpu = simulated.gpu->id;
  add_alone(simulated, summary);
  summary.advice = advice_for(simulated, summary);
}

}  // namespace cotenant::planning
