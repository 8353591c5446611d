#include "results/cause.hpp"

#include <fmt/core.h>

#include <cmath>

#include "results/sentences.hpp"

namespace cotenant::results {
namespace {

// A lesser cause is not worth a sentence.
constexpr double least_share_told = 0.1;

// The blame that explains a miss.
struct Evidence {
  const analysis::MeanBlame* blame;
  const char* subject;
  const analysis::BoundOutcome* bound = nullptr;
};

Evidence evidence_of(const analysis::TenantSummary& tenant) {
  const analysis::BoundOutcome* missed = tenant.slo ? furthest_missed(*tenant.slo) : nullptr;
  if (missed == nullptr) return {&tenant.blame, "its latency"};
  if (missed->bound.of == Metric::ttft)
    return {&tenant.first_token_blame, "its slowest first tokens' time", missed};
  if (missed->bound.of != Metric::request) return {&tenant.gap_blame, "its slowest steps' time", missed};
  if (missed->bound.quantile > 0.9) return {&tenant.tail_blame, "its slowest requests' time", missed};
  return {&tenant.blame, "its latency", missed};
}

// Whether it would have missed even if only this share of each request's time had been left.
bool misses_with(double share, const analysis::TenantSummary& tenant, const Evidence& evidence) {
  if (const analysis::BoundOutcome* bound = evidence.bound)
    return scaled(bound->observed.value_or(evidence.blame->mean.total()), share) > bound->bound.limit;
  if (tenant.served.overloaded) return share > 0.5;
  return tenant.served.throughput_per_second() < share * tenant.slo->throughput_needed.value_or(0);
}

bool lacks_demand(const analysis::TenantSummary& tenant) {
  if (tenant.closed_loop || tenant.served.overloaded || !tenant.slo || !tenant.slo->latency_met())
    return false;
  const auto due = static_cast<double>(tenant.served.latency.count() + tenant.served.unfinished);
  return due < tenant.slo->throughput_needed.value_or(0) * to_seconds(tenant.served.window);
}

// Requests that never end have no blame.
Cause holder_of_the_gpu(const analysis::Summary& summary, int self) {
  const analysis::TenantSummary& holder =
      *std::ranges::max_element(summary.tenants, {}, &analysis::TenantSummary::gpu_share);
  if (!summary.tenants[self].served.latency.empty() || summary.tenants[self].served.unfinished == 0 ||
      mode_of(summary.sharing).partitions || !(holder.gpu_share > 0.5))
    return {};
  return {fmt::format("{} held the GPU for {} of the run.", holder.name, share_text(*holder.gpu_share))};
}

// "training", "its other replicas", or "its neighbours, most of all a and b"
std::string delayers(const analysis::Summary& summary, int self, const std::vector<Duration>& delays) {
  const std::vector<int> named = analysis::culprits_among(delays, 2).named;
  if (named.empty()) return "context switches";
  const auto name = [&](int tenant) {
    return tenant == self ? "its other replicas" : summary.tenants[tenant].name;
  };
  const Duration all = analysis::sum_of(delays);
  if (delays[named[0]] > all * 9 / 10) return name(named[0]);
  const bool are_all = delays[named[0]] + delays[named[1]] > all * 9 / 10;
  return fmt::format("{}{} and {}", are_all ? "" : "its neighbours, led by ", name(named[0]), name(named[1]));
}

}  // namespace

const analysis::BoundOutcome* furthest_missed(const analysis::SloOutcome& outcome) {
  const auto excess = [](const analysis::BoundOutcome& bound) {
    return bound.met ? 0 : bound.observed ? ratio(*bound.observed, bound.bound.limit) : HUGE_VAL;
  };
  return outcome.latency_met() ? nullptr : &*std::ranges::max_element(outcome.latency, {}, excess);
}

Cause cause_for(const analysis::Summary& summary, int self) {
  const analysis::TenantSummary& tenant = summary.tenants[self];
  if (tenant.served.failed()) return {};
  if (lacks_demand(tenant)) return {"Cause: no more requests than that arrived."};
  const Evidence evidence = evidence_of(tenant);
  const analysis::Blame& blame = evidence.blame->mean;
  if (evidence.blame->requests == 0 || blame.total() <= 0s) return holder_of_the_gpu(summary, self);

  std::vector<Duration> delays = blame.causes(self);
  delays[self] -= blame.queue_alone();
  const Duration delay = analysis::sum_of(delays) + blame.switches;
  const double delayed = ratio(delay, blame.total());
  const std::string others = delayers(summary, self, delays);
  if (delayed >= least_share_told && !misses_with(1 - delayed, tenant, evidence)) {
    const auto first = static_cast<int>(std::ranges::max_element(delays) - delays.begin());
    const bool stands_out = first != self && delays[first] > analysis::sum_of(delays) / 2;
    return {fmt::format("Cause: {} ({} of {}).", others, share_text(delayed), evidence.subject),
            stands_out ? std::optional(first) : std::nullopt};
  }

  const Duration work = blame.own_gpu + blame.own_host;
  const char* own = blame.queue_alone() > work ? "its own load, which queues up" : "its own work";
  std::string text = fmt::format("Cause: {} ({} of {})", own, share_text(1 - delayed), evidence.subject);
  if (delayed >= least_share_told)
    text += fmt::format(", which alone is too much. The rest is due to {}", others);
  // Only the simulator knows how much a running kernel loses.
  if (summary.origin.source == Source::measured && summary.verdict.shared_context &&
      summary.verdict.overlap > 0s) {
    text = fmt::format(
        "Its own work and queue took {} of {}, but neighbours ran beside it and may have slowed it",
        share_text(1 - delayed), evidence.subject);
  }
  return {text + "."};
}

}  // namespace cotenant::results
