#include "analysis/summary.hpp"

#include <algorithm>

namespace cotenant::analysis {

bool failed_as_expected(const Summary& summary, const TenantSummary& tenant) {
  return tenant.served.failed() &&
         std::ranges::any_of(summary.expectations, [&](const ExpectationOutcome& outcome) {
           return outcome.state == ExpectationOutcome::State::met && outcome.status_of == tenant.name;
         });
}

bool has_problem(const Summary& summary, const TenantSummary& tenant) {
  return (tenant.served.failed() && !failed_as_expected(summary, tenant)) ||
         (tenant.slo && !tenant.slo->met) || tenant.served.overloaded;
}

std::int64_t count_expectations(const Summary& summary, ExpectationOutcome::State state) {
  return std::ranges::count(summary.expectations, state, &ExpectationOutcome::state);
}

ExitCode exit_code_of(const Summary& summary) {
  const auto failed = [&](const TenantSummary& tenant) {
    return tenant.served.failed() && !failed_as_expected(summary, tenant);
  };
  const auto missed = [](const TenantSummary& tenant) { return tenant.slo && !tenant.slo->met; };
  if (summary.origin.interrupted) return ExitCode::interrupted;
  if (std::ranges::any_of(summary.tenants, failed)) return ExitCode::worker_failed;
  if (std::ranges::any_of(summary.tenants, missed)) return ExitCode::missed;
  return count_expectations(summary, ExpectationOutcome::State::missed) > 0 ? ExitCode::missed : ExitCode::ok;
}

}  // namespace cotenant::analysis
