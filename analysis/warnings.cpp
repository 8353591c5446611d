#include "analysis/warnings.hpp"

#include <fmt/core.h>

#include "base/readable.hpp"

namespace cotenant::analysis {
namespace {

void warn_of_thin_evidence(const TenantSummary& tenant, std::vector<std::string>& warnings) {
  const std::int64_t requests = tenant.served.latency.count() + tenant.served.unfinished;
  if (!tenant.slo || tenant.served.failed() || tenant.served.overloaded) return;
  if (requests == 0) {
    warnings.push_back(
        fmt::format("{}: no request was due after the warm-up, so its SLO is not met", tenant.name));
    return;
  }
  const auto values_for = [&](const BoundOutcome& outcome) {
    return outcome.bound.of == Metric::itl ? tenant.served.itl.count() : requests;
  };
  const auto lack_of = [&](const BoundOutcome& outcome) {
    return outcome.requests_needed - values_for(outcome);
  };
  const auto hardest = std::ranges::max_element(tenant.slo->latency, {}, lack_of);
  if (hardest == tenant.slo->latency.end() || lack_of(*hardest) <= 0) return;
  warnings.push_back(fmt::format(
      "{}: its {} rests on only {}; raise --duration until there are {}", tenant.name, hardest->bound.key,
      counted(values_for(*hardest), hardest->bound.of == Metric::itl ? "gap" : "request"),
      hardest->requests_needed));
}

}  // namespace

std::vector<std::string> warnings_about(const Summary& summary) {
  std::vector<std::string> warnings;
  for (const TenantSummary& tenant : summary.tenants) {
    if (tenant.served.overloaded) {
      warnings.push_back(
          fmt::format("{}: the queue grows without bound: requests come faster than the {:.4g}/s that are "
                      "served, so a longer run shows longer latencies",
                      tenant.name, tenant.served.throughput_per_second()));
    }
    warn_of_thin_evidence(tenant, warnings);
  }
  if (summary.lost_records > 0) {
    warnings.push_back(
        fmt::format("lost {} because the workers wrote them faster than they were read: counts are too low, "
                    "and the other figures may be off",
                    counted(summary.lost_records, "record")));
  }
  return warnings;
}

}  // namespace cotenant::analysis
