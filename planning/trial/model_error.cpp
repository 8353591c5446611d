#include "planning/trial/model_error.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "planning/parallel.hpp"
#include "planning/trial/next_measurement.hpp"
#include "planning/trial/sample.hpp"
#include "scenario/traced_card.hpp"

namespace cotenant::planning {
namespace {

using analysis::ErrorShares;

struct MeasuredErrors {
  bool shares_sms = false;
  WorkloadKind kind = WorkloadKind::timed;
  ErrorShares among_copies;
  ErrorShares in_a_mix;
};

// From the comparisons in docs/accuracy.md, which repeats the table. Each pair is the p50's and the tail's.
constexpr std::array<MeasuredErrors, 6> measured_errors{{
    {false, WorkloadKind::timed, {0.10, 0.10}, {0.10, 0.10}},
    {false, WorkloadKind::gpu_bound, {0.05, 0.15}, {0.11, 0.15}},
    {false, WorkloadKind::host_bound, {0.27, 0.27}, {0.21, 0.32}},
    {true, WorkloadKind::timed, {0.10, 0.10}, {0.10, 0.10}},
    {true, WorkloadKind::gpu_bound, {0.10, 0.12}, {0.17, 0.22}},
    {true, WorkloadKind::host_bound, {0.29, 0.29}, {0.18, 0.32}},
}};

// How well kernels overlap depends on their shapes, which no figure shows and no guess varies.
constexpr ErrorShares error_of_guessed_overlap{0.24, 0.28};
// Nor do they show where in a request the GPU idles, which decides whether a turn is lost.
constexpr ErrorShares error_of_guessed_turns{0.15, 0.2};

// What holds for every tenant: one that the model does not know makes its neighbours' figures unsure too.
ModelError least_error_in(const Scenario& scenario) {
  std::string unchecked = why_unchecked(scenario);
  const double least = unchecked.empty() ? 0 : assumed_model_error;
  return {.relative = {least, least}, .unchecked = std::move(unchecked)};
}

// The profile's own check is of timed kernels. Of its worst error, only what exceeds their usual one says
// something about traces.
ErrorShares error_on_this_card(const Scenario& scenario, const Tenant& tenant) {
  const ErrorCase error_case = error_case_of(scenario, tenant);
  ErrorShares error = measured_error_of(error_case);
  if (has_guesses(scenario) && replicas_of(scenario).size() > 1)
    error.raise_to(error_case.shares_sms ? error_of_guessed_overlap : error_of_guessed_turns);
  const std::vector<CheckedMode>& modes = scenario.gpu->checked;
  const auto checked = std::ranges::find(modes, scenario.sharing, &CheckedMode::sharing);
  if (checked == modes.end()) return error;
  const double usual = measured_error_of({error_case.shares_sms, WorkloadKind::timed, Company::mixed}).tail;
  const double least = checked->worst_error - (error_case.kind == WorkloadKind::timed ? 0 : usual);
  error.raise_to({least, least});
  return error;
}

// The two are independent. Whole percents, for a dozen guesses tell no more.
ErrorShares with_doubt(ErrorShares known, ErrorShares doubt) {
  const auto both = [](double one, double other) { return std::round(100 * std::hypot(one, other)) / 100; };
  return {both(known.p50, doubt.p50), both(known.tail, doubt.tail)};
}

std::vector<bool> counted_in(const Scenario& scenario, const Tenant* sized) {
  const auto counts = [&](const Tenant& tenant) { return &tenant == sized || !tenant.slo.empty(); };
  const bool none_counts = std::ranges::none_of(scenario.tenants, counts);
  std::vector<bool> counted;
  counted.reserve(scenario.tenants.size());
  for (const Tenant& tenant : scenario.tenants) counted.push_back(none_counts || counts(tenant));
  return counted;
}

void add_doubts(std::vector<ModelError>& errors, const Scenario& scenario, Narrowings narrowings,
                const Tenant* sized) {
  const GuessRuns runs(scenario, available_cores());
  const std::vector<ErrorShares> doubts = doubts_in(runs.drawn());
  const std::optional<Narrowing> best =
      narrowings == Narrowings::found
          ? std::optional(best_measurement(scenario, runs, counted_in(scenario, sized)))
          : std::nullopt;
  for (std::size_t index = 0; index < errors.size(); ++index) {
    ModelError& error = errors[index];
    const ErrorShares known = std::exchange(error.relative, with_doubt(error.relative, doubts[index]));
    if (!best) continue;
    const ErrorShares after = with_doubt(known, best->doubts[index]);
    error.measure_next = {
        scenario.tenants[best->tenant].name,
        std::string(best->key),
        {std::min(after.p50, error.relative.p50), std::min(after.tail, error.relative.tail)}};
  }
}

}  // namespace

ErrorShares measured_error_of(const ErrorCase& error_case) {
  const MeasuredErrors& row = *std::ranges::find_if(measured_errors, [&](const MeasuredErrors& each) {
    return each.shares_sms == error_case.shares_sms && each.kind == error_case.kind;
  });
  return error_case.company == Company::copies ? row.among_copies : row.in_a_mix;
}

ModelError model_error_of(const Scenario& scenario, const Tenant& tenant) {
  ModelError error = least_error_in(scenario);
  error.relative.raise_to(error_on_this_card(scenario, tenant));
  return error;
}

std::vector<ModelError> whole_errors_of(const Scenario& scenario, Narrowings narrowings,
                                        const Tenant* sized) {
  std::vector<ModelError> errors;
  errors.reserve(scenario.tenants.size());
  for (const Tenant& tenant : scenario.tenants) errors.push_back(model_error_of(scenario, tenant));
  if (!has_guesses(scenario)) return errors;

  try {
    add_doubts(errors, scenario, narrowings, sized);
  } catch (const Interrupted&) {
    for (ModelError& error : errors)
      error = {.relative = {1, 1},
               .unchecked = "it was interrupted before other guesses at the services were tried"};
  }
  return errors;
}

ModelError stated_model_error(const Scenario& scenario, const Tenant* sized, Narrowings narrowings) {
  const std::vector<bool> counted = counted_in(scenario, sized);
  const std::vector<ModelError> errors = whole_errors_of(scenario, narrowings, sized);
  ModelError stated = least_error_in(scenario);
  for (std::size_t index = 0; index < errors.size(); ++index) {
    if (!counted[index]) continue;
    const ModelError& error = errors[index];
    stated.relative.raise_to(error.relative);
    if (!stated.measure_next) stated.measure_next = error.measure_next;
    if (error.measure_next) stated.measure_next->error_after.raise_to(error.measure_next->error_after);
  }
  return stated;
}

void add_model_errors(const Scenario& scenario, analysis::Summary& summary, Narrowings narrowings) {
  if (summary.origin.source == Source::measured || !scenario.gpu) return;
  const std::vector<ModelError> errors = whole_errors_of(scenario, narrowings);
  for (std::size_t index = 0; index < errors.size(); ++index) {
    summary.tenants[index].model_error = errors[index].relative;
    summary.tenants[index].measure_next = errors[index].measure_next;
  }
}

double lowest_real(double simulated, double relative_error) {
  return simulated / (1 + relative_error);
}

double highest_real(double simulated, double relative_error) {
  // An error of 100% or more would allow anything.
  constexpr double largest_error = 0.9;
  return simulated / (1 - std::min(relative_error, largest_error));
}

}  // namespace cotenant::planning
