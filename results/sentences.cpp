#include "results/sentences.hpp"

#include <fmt/core.h>

#include <set>

#include "analysis/blame/blocked_calls.hpp"
#include "base/readable.hpp"
#include "results/cause.hpp"

namespace cotenant::results {
namespace {

using Met = analysis::ExpectationOutcome::State;

template <typename Test>
std::string tenants_that(const analysis::Summary& summary, Test test) {
  std::vector<std::string> names;
  for (const analysis::TenantSummary& tenant : summary.tenants) {
    if (test(tenant)) names.push_back(tenant.name);
  }
  return names_text(std::move(names));
}

// Empty unless every miss and failure is mainly due to the same neighbour.
std::string common_cause_sentence(const analysis::Summary& summary) {
  std::set<std::optional<int>> neighbours;
  for (int index = 0; index < std::ssize(summary.tenants); ++index) {
    const analysis::TenantSummary& tenant = summary.tenants[index];
    if (tenant.served.failed() || (tenant.slo && !tenant.slo->met))
      neighbours.insert(cause_for(summary, index).neighbour);
  }
  if (neighbours.size() > 1 || !*neighbours.begin()) return "";
  return fmt::format(" The main cause is {}.", summary.tenants[**neighbours.begin()].name);
}

std::string slo_sentence(const analysis::Summary& summary) {
  const auto misses = [](const analysis::TenantSummary& tenant) { return tenant.slo && !tenant.slo->met; };
  if (std::ranges::any_of(summary.tenants, misses))
    return fmt::format("SLO missed by {}.{}", tenants_that(summary, misses), common_cause_sentence(summary));
  const auto has_slo = [](const analysis::TenantSummary& tenant) { return tenant.slo.has_value(); };
  if (std::ranges::any_of(summary.tenants, has_slo)) return "Every SLO is met.";
  const std::string delay = summary.expectations.empty() ? worst_delay_sentence(summary) : "";
  return "No tenant has an SLO." + (delay.empty() ? "" : " " + delay);
}

std::string expectations_headline(const analysis::Summary& summary) {
  const std::int64_t missed = analysis::count_expectations(summary, Met::missed);
  const std::int64_t tested = missed + analysis::count_expectations(summary, Met::met);
  if (tested == 0) return "No expectation applies to this GPU.";
  if (missed > 0) return fmt::format("{} of {} missed.", missed, counted(tested, "expectation"));
  return tested == std::ssize(summary.expectations) ? "Every expectation is met."
                                                    : "Every expectation for this GPU is met.";
}

std::string bound_figures(const analysis::BoundOutcome& outcome) {
  const auto& [key, quantile, limit, metric] = outcome.bound;
  if (!outcome.observed) return fmt::format("{} > {} (unfinished requests)", key, readable(limit));
  // Three digits may not show a near miss.
  const bool alike = !outcome.met && readable(*outcome.observed) == readable(limit);
  const std::string observed =
      alike ? fmt::format("{} µs", to_microseconds(*outcome.observed)) : readable(*outcome.observed);
  return fmt::format("{} {} {} {}", key, observed, outcome.met ? "≤" : ">", readable(limit));
}

std::string change_of(const analysis::Summary& summary, const analysis::Advice& advice) {
  const analysis::TenantSummary& changed = summary.tenants[advice.changed];
  switch (advice.change) {
    case analysis::Advice::Change::fewer_replicas:
      return fmt::format("With {} of {} on this GPU instead of {}", counted(advice.replicas, "replica"),
                         changed.name, changed.replicas);
    case analysis::Advice::Change::move_neighbour:
      return fmt::format("With {} on another GPU", changed.name);
    case analysis::Advice::Change::mps:
      break;
  }
  return "Under MPS";
}

}  // namespace

std::string names_text(std::vector<std::string> names, std::size_t most_named) {
  if (const std::size_t count = names.size(); count > most_named + 1) {
    names.resize(most_named);
    names.push_back(fmt::format("{} more", count - most_named));
  }
  std::string text;
  for (std::size_t at = 0; at < names.size(); ++at)
    text += (at == 0 ? "" : at + 1 == names.size() ? " and " : ", ") + names[at];
  return text;
}

std::string share_text(double share) {
  if (share >= 0.995 && share < 1) return ">99%";
  return share > 0 && share <= 0.005 ? "<1%" : fmt::format("{:.0f}%", 100 * share);
}

std::string rate_text(double per_second) {
  return per_second >= 100 ? fmt::format("{:.0f}/s", per_second) : fmt::format("{:.3g}/s", per_second);
}

const char* source_word(Source source) {
  return source == Source::measured ? "measured" : "simulated";
}

std::string source_sentence(const Origin& origin, const std::string& unchecked_because) {
  if (origin.source == Source::measured) {
    return fmt::format(
        "Measured on {} ({}){}", origin.gpu, origin.device,
        origin.programs == ProgramWatch::traced ? ", with the programs slowed by tracing" : "");
  }
  const std::string reason = unchecked_because.empty() ? "" : ": " + unchecked_because;
  return fmt::format("Simulated, not measured: {}{}{}", origin.gpu,
                     origin.device == "virtual" ? " as a virtual device" : "",
                     origin.checked_on_hardware ? "" : " (model not checked on hardware" + reason + ")");
}

std::string headline(const analysis::Summary& summary) {
  std::string text = summary.origin.interrupted ? "Interrupted; these are the results so far. " : "";
  const std::string failed = tenants_that(summary, [&](const analysis::TenantSummary& tenant) {
    return tenant.served.failed() && !analysis::failed_as_expected(summary, tenant);
  });
  if (!failed.empty()) text += fmt::format("A worker of {} failed. ", failed);
  if (!summary.expectations.empty()) text += expectations_headline(summary) + " ";
  text += slo_sentence(summary);
  const std::string overloaded = tenants_that(
      summary, [](const analysis::TenantSummary& tenant) { return tenant.served.overloaded && !tenant.slo; });
  if (!overloaded.empty())
    text += fmt::format(" {} cannot keep up: the queue grows without bound.", overloaded);
  return text;
}

std::string verdict_sentence(const analysis::Verdict& verdict) {
  const std::string cost =
      verdict.context_switch ? fmt::format(" Each switch took {}.", readable(*verdict.context_switch)) : "";
  switch (verdict.execution) {
    case analysis::Execution::concurrent:
      return fmt::format(
          "Kernels of different replicas ran at the same instant for {}{:.0f}% of the busy time.",
          verdict.overlap < verdict.busy / 100 ? "under " : "",
          std::max(1.0, 100 * ratio(verdict.overlap, verdict.busy)));
    case analysis::Execution::time_sliced:
      return fmt::format("Replicas took turns{}. {} of {} ended in the middle of a kernel.{}",
                         verdict.slice ? " in slices of " + readable(*verdict.slice) : "",
                         verdict.mid_kernel_changes, counted(verdict.context_changes, "turn"), cost);
    case analysis::Execution::kernel_exclusive:
      if (verdict.shared_context)
        return "Replicas waited for each other, because no kernel left room on the SMs for another's.";
      return "Replicas waited for each other, and took turns between kernels." + cost;
    case analysis::Execution::unknown:
      return "The kernels of a program were not seen.";
    case analysis::Execution::uncontended:
      break;
  }
  return verdict.busy > 0s ? "No replica had to wait for another." : "No kernel ran.";
}

std::string slo_figures(const analysis::SloOutcome& outcome) {
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  for (const analysis::BoundOutcome& bound : outcome.latency) {
    if (outcome.met || !bound.met) add(bound_figures(bound));
  }
  if (outcome.throughput_needed && (outcome.met || !outcome.throughput_met)) {
    add(fmt::format("throughput {} {:g}/s", outcome.throughput_met ? "≥" : "<", *outcome.throughput_needed));
  }
  if (outcome.queue_grows) add("the queue grows without bound");
  return text;
}

std::string blocked_sentence(const analysis::BlockedCalls& calls) {
  using enum analysis::BlockedCalls::Cause;
  const std::string awaited = !calls.kernel.empty()        ? " for kernel " + calls.kernel
                              : calls.cause == own_kernels ? " for its own kernels"
                                                           : "";
  std::string text =
      fmt::format("{} {} {}{}", analysis::cuda_name(calls.call), calls.cause == unknown ? "took" : "waited",
                  readable(calls.longest), awaited);
  switch (calls.cause) {
    case full_queue:
      text += fmt::format(" because the launch queue was full, with {} queued",
                          counted(calls.queue_depth, "kernel"));
      break;
    case launch_blocking:
      text += " because launches are blocking (CUDA_LAUNCH_BLOCKING=1)";
      break;
    case local_memory:
      text += " because the launched kernel needs more local memory";
      break;
    case pageable_copy:
      text += " because the host memory is pageable";
      break;
    case unknown:
      text += " in the driver or the operating system";
      break;
    case own_kernels:
      break;
  }
  if (calls.count > 1)
    text += fmt::format(" (the longest of {} such calls, {} in all)", calls.count, readable(calls.total));
  return text;
}

std::string starvation_sentence(const analysis::Starvation& starvation) {
  return fmt::format(
      "kernel {} starved{}: its {} waited for {} for which the SMs had no room", starvation.kernel,
      starvation.count > 1 ? fmt::format(" {} times", starvation.count) : "",
      counted(starvation.resident_blocks, "resident block"), counted(starvation.unplaced_blocks, "block"));
}

std::string expectation_sentence(const analysis::ExpectationOutcome& outcome) {
  return fmt::format("{}: expected {}; {}: {}", outcome.subject, outcome.expected,
                     outcome.state == Met::skipped ? "skipped" : "observed", outcome.observed);
}

std::string parts_sentence(const analysis::Summary& summary) {
  if (summary.origin.programs != ProgramWatch::untraced) return "";
  const std::string first = "Latencies, throughput, SLOs and CPU cores were measured without tracing. ";
  if (!summary.traced_part) return first + "There is no traced part, and so no verdict, blame or memory.";
  return first + fmt::format(
                     "The verdict, GPU shares, memory, blame and timeline come from a second part of {}, in "
                     "which the programs were traced and may have been slower.",
                     readable(summary.traced_part->duration));
}

std::string advice_sentence(const analysis::Summary& summary, const analysis::Advice& advice) {
  const auto is_thin = [&](const analysis::BoundOutcome& bound) {
    return advice.requests < bound.requests_needed;
  };
  const auto misses_now = [&](int tenant) { return !summary.tenants[tenant].slo->met; };
  std::vector<std::string> missing;
  missing.reserve(advice.still_missing.size());
  for (const int tenant : advice.still_missing) missing.push_back(summary.tenants[tenant].name);
  const std::string others =
      missing.empty() ? ""
                      : fmt::format(" But {} would {} miss {}.", names_text(missing),
                                    std::ranges::all_of(advice.still_missing, misses_now) ? "still" : "then",
                                    missing.size() == 1 ? "its SLO" : "their SLOs");
  return fmt::format("{}, {} meets its SLO in a simulation of {} ({}{}{}): {}.{}", change_of(summary, advice),
                     summary.tenants[advice.tenant].name, readable(advice.simulated),
                     std::ranges::any_of(advice.outcome.latency, is_thin) ? "only " : "",
                     counted(advice.requests, "request"),
                     advice.checked_on_hardware ? "" : ", not checked on hardware",
                     slo_figures(advice.outcome), others);
}

std::string error_text(analysis::ErrorShares error) {
  const std::string p50 = fmt::format("{:.0f}%", 100 * error.p50);
  const std::string tail = fmt::format("{:.0f}%", 100 * error.tail);
  return p50 == tail ? p50 : fmt::format("{} ({} for p95 and up)", p50, tail);
}

std::string measurement_sentence(const analysis::NextMeasurement& next, analysis::ErrorShares error) {
  const bool is_trace = next.key == "trace";
  const std::string what = fmt::format(is_trace ? fmt::runtime("A {} of {}") : fmt::runtime("The `{}` of {}"),
                                       next.key, next.tenant);
  if (error_text(next.error_after) == error_text(error)) {
    return fmt::format(
        "Kernels were guessed from figures, but no single measurement would narrow the error of {}.",
        error_text(error));
  }
  return fmt::format("{} would narrow the error most, from {} to about {}. {}", what, error_text(error),
                     error_text(next.error_after),
                     is_trace ? "`cotenant record` takes one."
                     : next.key == "solo_latency"
                         ? "Measure it with one client while the service runs alone."
                         : "Read it from DCGM while the service runs alone, or use `cotenant record`.");
}

}  // namespace cotenant::results
