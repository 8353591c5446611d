#include "results/cause.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/readable.hpp"
#include "results/sentences.hpp"

namespace cotenant::results {
namespace {

// A lesser cause is not worth a sentence.
constexpr double least_share_told = 0.1;
constexpr const char* tail_subject = "the latency of the slowest 1%";

// The blame that explains a miss.
struct Evidence {
  const analysis::MeanBlame* blame;
  const char* subject;
  const analysis::BoundOutcome* bound = nullptr;
};

Evidence evidence_of(const analysis::TenantSummary& tenant) {
  const analysis::BoundOutcome* missed = tenant.slo ? furthest_missed(*tenant.slo) : nullptr;
  if (missed != nullptr && missed->bound.of == Metric::ttft)
    return {&tenant.first_token_blame, "the longest waits for a first token", missed};
  if (missed != nullptr && missed->bound.of != Metric::request)
    return {&tenant.gap_blame, "the longest gaps between tokens", missed};
  if (missed != nullptr && missed->bound.quantile > 0.9) return {&tenant.tail_blame, tail_subject, missed};
  return {&tenant.blame, "the mean latency", missed};
}

// Whether it would have missed even if only this share of each request's time had been left.
bool misses_with(double share, const analysis::TenantSummary& tenant, const Evidence& evidence) {
  if (const analysis::BoundOutcome* bound = evidence.bound)
    return scaled(bound->observed.value_or(evidence.blame->mean.total()), share) > bound->bound.limit;
  if (tenant.served.overloaded) return share > 0.5;
  return tenant.served.throughput_per_second() < share * tenant.slo->throughput_needed.value_or(0);
}

// What a simulation of the tenant alone gave, such as "p99 is 7.46 ms", if that misses the bound already.
std::optional<std::string> miss_when_alone(const analysis::TenantSummary& tenant, const Evidence& evidence) {
  if (!tenant.alone || evidence.bound == nullptr || evidence.bound->bound.of != Metric::request)
    return std::nullopt;
  const LatencyBound& bound = evidence.bound->bound;
  if (bound.quantile >= 0.99 && tenant.alone->p99 > bound.limit)
    return "p99 is " + readable(tenant.alone->p99);
  if (bound.quantile >= 0.5 && tenant.alone->p50 > bound.limit)
    return "p50 is " + readable(tenant.alone->p50);
  return std::nullopt;
}

// Waits that overlap its own host work make a tenant seem faster alone than it is, so a simulation goes
// first.
bool misses_alone(double own_share, const analysis::TenantSummary& tenant, const Evidence& evidence) {
  return miss_when_alone(tenant, evidence) || misses_with(own_share, tenant, evidence);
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

// The part of a latency that it would not have had alone on the GPU, in shares of that latency.
struct Delay {
  double share = 0;
  // What caused most of it: a neighbour, the tenant's other replicas, or the switches.
  std::string leader;
  double leaders_share = 0;
  std::optional<int> neighbour;

  [[nodiscard]] bool is_of_several() const { return leaders_share <= share / 2; }
};

Delay delay_in(const analysis::Summary& summary, int self, const analysis::Blame& blame) {
  std::vector<Duration> causes = blame.causes(self);
  causes[self] -= blame.queue_alone();
  const auto first = static_cast<int>(std::ranges::max_element(causes) - causes.begin());
  const Duration caused = analysis::sum_of(causes);
  const double share = ratio(caused + blame.switches, blame.total());
  if (blame.switches > caused) return {share, "context switches", ratio(blame.switches, blame.total())};
  const double leaders_share = ratio(causes[first], blame.total());
  if (first == self) return {share, "its other replicas", leaders_share};
  return {share, summary.tenants[first].name, leaders_share, first};
}

Cause others_as_cause(const Delay& delay, const char* subject) {
  if (delay.is_of_several()) {
    return {fmt::format("Cause: waiting for several others ({} of {}), most of all for {} ({}).",
                        share_text(delay.share), subject, delay.leader, share_text(delay.leaders_share))};
  }
  return {fmt::format("Cause: {} ({} of {}).", delay.leader, share_text(delay.leaders_share), subject),
          delay.neighbour};
}

Cause itself_as_cause(const analysis::TenantSummary& tenant, const Evidence& evidence, const Delay& delay) {
  const analysis::Blame& blame = evidence.blame->mean;
  const Duration work = blame.own_gpu + blame.own_host;
  const bool work_misses = misses_with(ratio(work, blame.total()), tenant, evidence);
  const std::optional<std::string> alone = miss_when_alone(tenant, evidence);
  std::string own = fmt::format("Cause: its own work, which alone takes {}.", readable(work));
  if (blame.queue_alone() > work && (tenant.served.overloaded || !work_misses)) {
    own = fmt::format("Cause: its own load, which queues for {} even with the GPU to itself.",
                      readable(blame.queue_alone()));
  } else if (alone && !work_misses) {
    own = fmt::format("Cause: its own work and load. Even with the GPU to itself, its simulated {}.", *alone);
  }
  if (delay.share < least_share_told) return {own};
  return {fmt::format("{} Sharing the GPU adds {} of {}, most of all {} ({}).", own, share_text(delay.share),
                      evidence.subject, delay.leader, share_text(delay.leaders_share))};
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

  const Delay delay = delay_in(summary, self, blame);
  if (delay.share > 0 && !misses_alone(1 - delay.share, tenant, evidence))
    return others_as_cause(delay, evidence.subject);
  // Only the simulator knows how much a running kernel loses.
  if (summary.origin.source == Source::measured && summary.verdict.shared_context &&
      summary.verdict.overlap > 0s) {
    return {fmt::format("Its own work and queue took {} of {}. Others ran beside it, and may have slowed it.",
                        share_text(1 - delay.share), evidence.subject)};
  }
  return itself_as_cause(tenant, evidence, delay);
}

std::string worst_delay_sentence(const analysis::Summary& summary) {
  std::string sentence;
  double worst = least_share_told;
  for (int index = 0; index < std::ssize(summary.tenants); ++index) {
    const analysis::MeanBlame& blame = summary.tenants[index].tail_blame;
    if (blame.requests == 0 || blame.mean.total() <= 0s) continue;
    const Delay delay = delay_in(summary, index, blame.mean);
    if (!delay.neighbour || delay.leaders_share <= worst) continue;
    worst = delay.leaders_share;
    sentence = fmt::format("{} delays {} ({} of {}).", delay.leader, summary.tenants[index].name,
                           share_text(worst), tail_subject);
  }
  return sentence;
}

}  // namespace cotenant::results
