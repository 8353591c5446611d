#include "results/problems.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "base/readable.hpp"
#include "results/cause.hpp"
#include "results/sentences.hpp"
#include "workloads/window_text.hpp"

namespace cotenant::results {
namespace {

std::string excess_text(double times) {
  if (times >= 2) return fmt::format("{:.{}f} times", times, times < 10 ? 1 : 0);
  return times < 1.01 ? "just over" : fmt::format("{:.0f}% over", 100 * (times - 1));
}

std::string missed_bound_text(const BoundOutcomeEntry& bound) {
  return fmt::format("{} is {}, {} the limit of {}", bound.key, readable(*bound.observed_us),
                     excess_text(ratio(*bound.observed_us, bound.limit_us)), readable(bound.limit_us));
}

// As many times its limit as its worst figure is. A failure goes before every figure.
double gravity_of(const analysis::TenantSummary& tenant) {
  if (tenant.served.failed()) return HUGE_VAL;
  if (!tenant.slo) return 0;
  const analysis::BoundOutcome* missed = furthest_missed(*tenant.slo);
  if (missed == nullptr) return 1;
  return ratio(missed->observed.value_or(Duration::max()), missed->bound.limit);
}

ProblemEntry failure_problem(const analysis::Summary& summary, int index, const TenantEntry& tenant) {
  const auto failed = [&](const analysis::ReplicaSummary& replica) {
    return replica.id.tenant == index && is_failure(replica.status);
  };
  const analysis::ReplicaSummary& first = *std::ranges::find_if(summary.replicas, failed);
  const std::string who = tenant.replicas == 1
                              ? "its worker"
                              : fmt::format("{} of its {} replicas",
                                            std::ranges::count_if(summary.replicas, failed), tenant.replicas);
  return {tenant.name, fmt::format("{} {}.", who, failure_words(tenant.status)),
          only_if(!first.cause.empty(), fmt::format("Cause: {}.", first.cause))};
}

ProblemEntry missed_problem(const analysis::Summary& summary, int index, const TenantEntry& tenant) {
  const std::optional<analysis::WorstWindow> window = summary.tenants[index].served.worst_window();
  const bool decides = window && !window->outcome.met && tenant.slo && tenant.slo->window_s.written;
  return {tenant.name,
          fmt::format("{}{}.", decides ? fmt::format("in {}, ", workloads::window_name(*window)) : "",
                      shortfall_of(tenant)),
          unless_empty(cause_for(summary, index).text)};
}

}  // namespace

std::string failure_words(const Text& status) {
  if (status == "ok" || status == "interrupted") return "";
  return status == "out-of-memory" ? "ran out of memory" : status;
}

std::string shortfall_of(const TenantEntry& tenant) {
  const ServedEntry& served = tenant.served;
  if (tenant.slo && served.requests == 0) {
    return served.unfinished == 0
               ? "no request was due after the warm-up"
               : fmt::format("no request finished, of {} that were due", served.unfinished);
  }
  Texts parts;
  const SloEntry slo = tenant.slo.value_or(SloEntry{});
  Texts endless;
  for (const BoundOutcomeEntry& bound : slo.latency) {
    if (bound.met) continue;
    if (bound.observed_us) {
      parts.push_back(missed_bound_text(bound));
    } else {
      endless.push_back(fmt::format("{} is over {}", bound.key, readable(bound.limit_us)));
    }
  }
  if (!endless.empty()) {
    parts.push_back(fmt::format("{}, because {} of {} never finished", names_text(endless), served.unfinished,
                                counted(served.requests + served.unfinished, "request")));
  }
  if (slo.throughput && !slo.throughput->met) {
    parts.push_back(fmt::format("throughput is {}, below the {:g}/s that it needs",
                                rate_text(served.throughput_rps.value_or(0)), slo.throughput->at_least_rps));
  }
  if (tenant.overloaded) {
    parts.push_back(fmt::format("it serves only {}, so the queue grows without bound",
                                rate_text(served.throughput_rps.value_or(0))));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::vector<ProblemEntry> problems_of(const analysis::Summary& summary,
                                      const std::vector<TenantEntry>& tenants) {
  std::multimap<double, ProblemEntry, std::greater<>> by_gravity;
  for (int index = 0; index < std::ssize(tenants); ++index) {
    const analysis::TenantSummary& tenant = summary.tenants[index];
    if (!has_problem(summary, tenant)) continue;
    by_gravity.emplace(gravity_of(tenant), tenant.served.failed()
                                               ? failure_problem(summary, index, tenants[index])
                                               : missed_problem(summary, index, tenants[index]));
  }
  return entries_of(by_gravity, [](const auto& entry) { return entry.second; });
}

}  // namespace cotenant::results
