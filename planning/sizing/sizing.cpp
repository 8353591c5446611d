#include "planning/sizing/sizing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/readable.hpp"
#include "planning/sizing/sizing_inputs.hpp"
#include "planning/slots.hpp"
#include "planning/trial/guess_runs.hpp"
#include "scenario/ignored_keys.hpp"
#include "sim/sharing/mig_layout.hpp"
#include "sim/simulate.hpp"
#include "workloads/demand.hpp"

namespace cotenant::planning {
namespace {

Scenario with_counts(const Scenario& scenario, const std::vector<int>& mix) {
  Scenario met = scenario;
  met.tenants.clear();
  for (std::size_t index = 0; index < mix.size(); ++index) {
    if (mix[index] > 0) met.tenants.push_back(workloads::part_of(scenario.tenants[index], mix[index]));
  }
  return met;
}

std::string where_they_meet(const Scenario& met) {
  std::string who;
  for (const Tenant& tenant : met.tenants)
    who += fmt::format("{}{} of {}", who.empty() ? "" : " and ", tenant.replicas, tenant.name);
  return fmt::format(", where the slots put {} on one GPU", who);
}

// The node holds the scenario once for each of its GPUs, and its slots decide who meets whom. The scenario
// keeps the shares of memory that hold in all those mixes.
Trial try_node(Scenario& scenario, const SizingQuestion& question) {
  const int slots = replica_count(scenario);
  // A divided demand is deployed once, and at worst all its replicas meet on one GPU.
  if (question.gpus_per_node == 1 || question.divide ||
      !pools_slots(question.conditions.platform, scenario.sharing)) {
    return try_gpu(scenario, question.conditions, slots);
  }
  std::vector<int> counts;
  counts.reserve(scenario.tenants.size());
  for (const Tenant& tenant : scenario.tenants) counts.push_back(tenant.replicas * question.gpus_per_node);
  const auto mixes = admitted_mixes(counts, question.gpus_per_node);
  if (!mixes) {
    return {.miss = Miss{Limit::clients, "",
                         fmt::format("the node's slots admit more than the {} mixes that are simulated",
                                     most_admitted_mixes)}};
  }
  MemoryDivision division;
  for (const std::vector<int>& mix : *mixes) {
    const Scenario met = with_counts(scenario, mix);
    division.also_hold(memory_division(met, question.conditions, slots));
    if (!division.miss) continue;
    if (mixes->size() > 1) division.miss->reason += where_they_meet(met);
    return {.miss = std::move(division.miss)};
  }
  state_shares(scenario, division.shares);
  std::optional<Trial> worst;
  for (const std::vector<int>& mix : *mixes) {
    const Scenario met = with_counts(scenario, mix);
    Trial trial = try_gpu(met, question.conditions, slots);
    if (trial.miss && mixes->size() > 1) trial.miss->reason += where_they_meet(met);
    worst = worst ? worst_of_mixes(std::move(*worst), std::move(trial)) : std::move(trial);
    if (!worst->may_fit()) break;
  }
  std::ranges::sort(worst->tenants, {}, [&](const TenantTrial& tenant) {
    return std::ranges::find(scenario.tenants, tenant.name, &Tenant::name);
  });
  return std::move(*worst);
}

void check_question(const SizingQuestion& question) {
  const Scenario& scenario = question.scenario;
  const Tenant& sized = scenario.tenants[question.tenant];
  // Each alone: that they do not fit together is an answer, and no error.
  for (const Tenant& tenant : scenario.tenants) {
    Scenario alone = scenario;
    alone.tenants = {tenant};
    alone.tenants.front().replicas = 1;
    if (has_engine(tenant)) {
      // This names what is wrong with a card or a profile, before an engine is made for it.
      if (alone.mode().partitions) sim::mig_layout(alone);
      configure(alone, question.conditions, 1);
    }
    sim::check(alone);
  }
  if (const auto reason = unsupported(question.conditions.platform, scenario.sharing, scenario.time_slice)) {
    throw InputError(fmt::format("--platform {}: {}", to_string(question.conditions.platform), *reason));
  }
  if (question.divide && std::holds_alternative<ClosedLoop>(sized.arrivals)) {
    throw InputError(sized.where,
                     "--divide needs a demand to divide, and this is a closed loop; give it `arrivals` with "
                     "poisson, every or trace");
  }
}

std::vector<std::string> keys_ignored_by(const SizingQuestion& question) {
  Scenario scenario = question.scenario;
  Tenant& sized = scenario.tenants[question.tenant];
  sized.replicas = 2;
  if (question.divide) sized = workloads::divided(sized, 2);
  // A search does heed it, by leaving the tenant alone.
  for (Tenant& tenant : scenario.tenants) tenant.isolation = Isolation::none;
  std::vector<std::string> warnings = ignored_keys(scenario);
  const auto limits_threads = [](const Tenant& tenant) { return tenant.mps_thread_percent.has_value(); };
  if (divides_equally(question.conditions.platform, scenario.sharing) &&
      std::ranges::any_of(scenario.tenants, limits_threads))
    warnings.emplace_back(equal_parts_warning);
  return warnings;
}

void add_warnings(Sizing& sizing) {
  const Scenario& scenario = sizing.question.scenario;
  std::ranges::copy(keys_ignored_by(sizing.question), std::back_inserter(sizing.warnings));
  if (!sizing.answer) return;
  if (std::ranges::all_of(scenario.tenants, [](const Tenant& tenant) { return tenant.slo.empty(); })) {
    sizing.warnings.emplace_back("no tenant has an `slo`, so the answer says nothing about latency");
  }
  const Trial& trial = sizing.curve[*sizing.answer].trial;
  if (trial.has_too_few_requests()) {
    sizing.warnings.emplace_back(
        "too few requests for the percentile asked: fewer than ten lie beyond it; raise `duration`");
  }
  for (const TenantTrial& tenant : trial.tenants) {
    if (!tenant.queue_grows) continue;
    sizing.warnings.push_back(fmt::format(
        "the queue of {} grows without bound; it has no SLO on latency, so that sets no limit", tenant.name));
  }
}

// A tenant's company, and so its error, changes with the count.
ModelError error_over_curve(const Sizing& sizing) {
  const auto stated = [&](const Scenario& scenario) {
    return stated_model_error(scenario, &scenario.tenants[sizing.question.tenant], Narrowings::found);
  };
  const Scenario& asked = sizing.question.scenario;
  // Far beyond the limit, guesses differ by any factor.
  if (has_guesses(asked) && !sizing.curve.empty()) {
    const SizingPoint& point = sizing.curve[sizing.recommended().value_or(0)];
    if (!point.trial.tenants.empty()) return stated(point.scenario);
  }
  // Nothing could start, so there is nothing to guess about.
  if (has_guesses(asked)) return model_error_of(asked, asked.tenants[sizing.question.tenant]);
  ModelError error = stated(sizing.curve.empty() ? asked : sizing.curve.front().scenario);
  for (const SizingPoint& point : sizing.curve) error.relative.raise_to(stated(point.scenario).relative);
  return error;
}

}  // namespace

double Sizing::amount_at(std::optional<std::size_t> point) const {
  if (!point) return 0;
  return question.varied == SizingQuestion::Varied::rate ? *curve[*point].rate_per_second
                                                         : curve[*point].replicas;
}

bool Sizing::marginal() const {
  // A rate is continuous, so the highest always lies at the limit.
  return question.varied == SizingQuestion::Varied::replicas && cautious != hopeful;
}

std::optional<std::size_t> Sizing::first_fit() const {
  const auto first = std::ranges::find_if(curve, [](const SizingPoint& point) { return point.trial.fits(); });
  if (first == curve.end()) return std::nullopt;
  return first - curve.begin();
}

std::optional<std::size_t> Sizing::recommended() const {
  if (!answer || !question.seeks_fewest()) return answer;
  const auto fitting = std::span(curve).subspan(*first_fit(), *answer + 1 - *first_fit());
  const auto doubt = [](const SizingPoint& point) {
    // Among many estimates from stretches, the lowest is low by chance.
    return point.trial.certain ? std::pair(false, 0.0)
                               : std::pair(point.trial.on_stretches, point.trial.pressure);
  };
  return *first_fit() + (std::ranges::min_element(fitting, {}, doubt) - fitting.begin());
}

std::optional<std::size_t> Sizing::within_margin() const {
  const std::optional<std::size_t> point = recommended();
  // The replicas are those that the user gave, at any rate.
  if (question.varied == SizingQuestion::Varied::rate) return cautious ? point : std::nullopt;
  if (!question.divide) return cautious;
  return point && curve[*point].trial.surely_fits() ? point : std::nullopt;
}

SizingPoint try_point(const SizingQuestion& question, Scenario scenario, Tenant tenant) {
  SizingPoint point{.replicas = tenant.replicas, .rate_per_second = workloads::rate_of(tenant)};
  log::debug(
      fmt::format("trying {} under {}", counted(tenant.replicas, "replica"), to_string(scenario.sharing)));
  scenario.tenants[question.tenant] = std::move(tenant);
  point.trial = try_node(scenario, question);
  configure(scenario, question.conditions, replica_count(scenario));
  point.scenario = std::move(scenario);
  return point;
}

Sizing size(SizingQuestion question) {
  check_question(question);
  for (Tenant& tenant : question.scenario.tenants) complete_for_sizing(tenant);
  question.conditions.best_effort.clear();
  for (const Tenant& tenant : question.scenario.tenants) {
    const bool sized = &tenant == &question.scenario.tenants[question.tenant];
    if (!sized && tenant.slo.latency.empty()) question.conditions.best_effort.push_back(tenant.name);
  }
  Sizing sizing{.warnings = question.scenario.warnings};
  sizing.question = std::move(question);
  if (sizing.question.varied == SizingQuestion::Varied::rate) {
    search_rate(sizing);
  } else {
    search_replicas(sizing);
  }
  sizing.model_error = error_over_curve(sizing);
  add_warnings(sizing);
  return sizing;
}

}  // namespace cotenant::planning
