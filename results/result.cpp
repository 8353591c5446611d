#include "results/result.hpp"

#include <array>
#include <span>

#include "analysis/blame/blocked_calls.hpp"
#include "results/problems.hpp"
#include "results/sentences.hpp"
#include "workloads/window_text.hpp"

namespace cotenant::results {
namespace {

constexpr std::size_t most_listed_culprits = 32;
constexpr std::array curve_quantiles{0.0,  0.01, 0.05,  0.1,   0.2,   0.3,    0.4,  0.5,
                                     0.6,  0.7,  0.8,   0.85,  0.9,   0.93,   0.95, 0.97,
                                     0.98, 0.99, 0.995, 0.998, 0.999, 0.9999, 1.0};

VerdictEntry verdict_entry(const analysis::Verdict& verdict) {
  const Text execution(to_string(verdict.execution));
  if (verdict.execution == analysis::Execution::unknown)
    return {.execution = execution, .text = verdict_sentence(verdict)};
  return {.execution = execution,
          .slice_us = verdict.slice,
          .switch_us = verdict.context_switch,
          .overlap_us = verdict.overlap,
          .busy_us = verdict.busy,
          .context_changes = verdict.context_changes,
          .mid_kernel_changes = verdict.mid_kernel_changes,
          .full_slices = verdict.full_slices,
          .waits = verdict.waits,
          .interruptions = verdict.interruptions,
          .text = verdict_sentence(verdict)};
}

SloEntry slo_entry(const analysis::SloOutcome& slo) {
  SloEntry entry;
  for (const auto& [bound, observed, met, requests_needed] : slo.latency)
    entry.latency.push_back({bound.key, bound.limit, observed, met, requests_needed});
  if (slo.throughput_needed) entry.throughput = {*slo.throughput_needed, slo.throughput_met};
  return entry;
}

std::vector<WaitEntry> wait_entries(const analysis::Summary& summary,
                                    const std::vector<Duration>& by_tenant) {
  const analysis::Culprits culprits = analysis::culprits_among(by_tenant, most_listed_culprits);
  std::vector<WaitEntry> entries = entries_of(
      culprits.named, [&](int tenant) { return WaitEntry{summary.tenants[tenant].name, by_tenant[tenant]}; });
  if (culprits.others > 0) entries.push_back({.us = culprits.time_of_others});
  return entries;
}

BlameEntry blame_entry(const analysis::Summary& summary, int self, const analysis::Blame& blame) {
  return {.latency_us = blame.total(),
          .own_gpu_us = blame.own_gpu,
          .own_host_us = blame.own_host,
          .queue_us = blame.queue,
          .switch_us = blame.switches,
          .waiting_for = wait_entries(summary, blame.tenants),
          .caused_by = {wait_entries(summary, blame.causes(self))}};
}

SlowRequestEntry request_entry(const analysis::Summary& summary, const analysis::BlamedRequest& blamed) {
  const RequestRecord& request = blamed.request;
  const Replica replica = summary.replicas[request.replica].id;
  return {.replica = replica.number,
          .instance = request.instance,
          .due_us = request.due - run_start,
          .start_us = request.start - run_start,
          .end_us = request.end - run_start,
          .blame = {blame_entry(summary, replica.tenant, blamed.blame)}};
}

PercentilesEntry percentiles_entry(const analysis::Distribution& times) {
  if (times.empty()) return {};
  return {times.mean(), times.quantile(0.5), times.quantile(0.95), times.quantile(0.99), times.max()};
}

TenantEntry tenant_entry(const analysis::Summary& summary, const analysis::TenantSummary& tenant) {
  const analysis::Distribution& latency = tenant.served.latency;
  const auto error = [&](double analysis::ErrorShares::* share) {
    return tenant.model_error ? Figure<double>((*tenant.model_error).*share) : Figure<double>();
  };
  const auto mean_entry = [&](const analysis::MeanBlame& blame) -> Maybe<MeanBlameEntry> {
    if (blame.requests == 0) return std::nullopt;
    const auto self = static_cast<int>(&tenant - summary.tenants.data());
    return MeanBlameEntry{blame.requests, {blame_entry(summary, self, blame.mean)}};
  };
  TenantEntry entry{
      .name = tenant.name,
      .status = Text(to_string(tenant.served.status)),
      .failed_as_expected = {analysis::failed_as_expected(summary, tenant)},
      .replicas = tenant.replicas,
      .served = {{latency.count(), tenant.served.unfinished, tenant.served.throughput_per_second()}},
      .model_error = {error(&analysis::ErrorShares::p50)},
      .tail_model_error = {error(&analysis::ErrorShares::tail)},
      .measure_next =
          measurement_entry(tenant.measure_next, tenant.model_error.value_or(analysis::ErrorShares{})),
      .overloaded = tenant.served.overloaded,
      .worst_window = window_entry(tenant.served.worst_window()),
      .gpu_share = tenant.gpu_share,
      .cpu_cores = tenant.cpu_cores,
      .peak_memory_bytes = seen_memory(summary, tenant.peak_memory),
      .blame = {mean_entry(tenant.blame), mean_entry(tenant.tail_blame)}};
  entry.served.latency_us = percentiles_entry(latency);
  if (!latency.empty()) {
    for (const double quantile : curve_quantiles)
      entry.latency_curve.push_back({quantile, latency.quantile(quantile)});
  }
  if (tenant.kv_cache_tokens) {
    entry.kv_cache_tokens = {tenant.kv_cache_tokens};
    entry.preemptions = {tenant.served.preemptions};
  }
  // A real LLM server shows its tokens, but not its cache.
  if (tenant.kv_cache_tokens || !tenant.served.ttft.empty() || !tenant.served.itl.empty()) {
    entry.ttft_us = {percentiles_entry(tenant.served.ttft)};
    entry.itl_us = {percentiles_entry(tenant.served.itl)};
    entry.tpot_us = {percentiles_entry(tenant.served.tpot)};
    entry.blame.slowest_first_tokens.written.emplace(mean_entry(tenant.first_token_blame));
    entry.blame.longest_gaps.written.emplace(mean_entry(tenant.gap_blame));
  }
  if (tenant.slo) {
    entry.served.slo_met = tenant.slo->met;
    entry.slo = slo_entry(*tenant.slo);
    if (const auto window = tenant.served.slo.window) entry.slo->window_s = {to_seconds(*window)};
  }
  if (const std::optional<analysis::Alone>& alone = tenant.alone) {
    entry.alone = {.source = "simulated",
                   .checked_on_hardware = alone->checked_on_hardware,
                   .requests = alone->requests,
                   .latency_us = {alone->p50, alone->p99},
                   .slowdown = {alone->p50_slowdown, alone->p99_slowdown}};
  }
  for (const auto& blamed :
       std::span(tenant.slowest).first(std::min(tenant.slowest.size(), analysis::slowest_listed)))
    entry.slowest_requests.push_back(request_entry(summary, blamed));
  return entry;
}

Maybe<PartsEntry> parts_entry(const analysis::Summary& summary) {
  if (summary.origin.programs != ProgramWatch::untraced) return std::nullopt;
  const Texts untraced{"status", "requests", "unfinished", "throughput_rps", "latency_us", "latency_curve",
                       "slo",    "slo_met",  "overloaded", "cpu_cores",      "failures"};
  const Texts traced{"verdict",           "gpu_share",     "blame",     "slowest_requests",
                     "peak_memory_bytes", "blocked_calls", "starvation"};
  PartsEntry parts{.untraced = {to_seconds(summary.duration), untraced}, .text = parts_sentence(summary)};
  if (const std::optional<analysis::TracedPart>& part = summary.traced_part) {
    parts.traced.emplace().part = {{to_seconds(part->duration), traced}};
    for (std::size_t index = 0; index < part->medians.size(); ++index)
      parts.traced->tenants.push_back({summary.tenants[index].name, part->medians[index]});
  }
  return parts;
}

std::vector<FailureEntry> failure_entries(const analysis::Summary& summary) {
  std::vector<FailureEntry> failures;
  for (const analysis::ReplicaSummary& replica : summary.replicas) {
    if (!is_failure(replica.status)) continue;
    failures.push_back({summary.tenants[replica.id.tenant].name, replica.id.number,
                        Text(to_string(replica.status)), unless_empty(replica.cause)});
  }
  return failures;
}

BlockedCallsEntry blocked_entry(const analysis::Summary& summary, const analysis::BlockedCalls& calls) {
  return {.tenant = summary.tenants[calls.tenant].name,
          .call = Text(analysis::cuda_name(calls.call)),
          .cause = Text(to_string(calls.cause)),
          .kernel = unless_empty(calls.kernel),
          .queue_depth = calls.queue_depth,
          .count = calls.count,
          .total_us = calls.total,
          .longest_us = calls.longest,
          .longest_at_us = calls.longest_at - run_start,
          .text = blocked_sentence(calls)};
}

StarvationEntry starvation_entry(const analysis::Summary& summary, const analysis::Starvation& starvation) {
  return {.tenant = summary.tenants[starvation.tenant].name,
          .kernel = starvation.kernel,
          .count = starvation.count,
          .first_at_us = starvation.time - run_start,
          .resident_blocks = starvation.resident_blocks,
          .unplaced_blocks = starvation.unplaced_blocks,
          .text = starvation_sentence(starvation)};
}

AdviceEntry advice_entry(const analysis::Summary& summary, const analysis::Advice& advice) {
  constexpr std::array changes{"fewer-replicas", "mps", "move-neighbour"};
  const bool changes_a_tenant = advice.change != analysis::Advice::Change::mps;
  return {.source = "simulated",
          .checked_on_hardware = advice.checked_on_hardware,
          .tenant = summary.tenants[advice.tenant].name,
          .change = changes.at(static_cast<std::size_t>(advice.change)),
          .changed_tenant = only_if(changes_a_tenant, summary.tenants[advice.changed].name),
          .replicas = only_if(changes_a_tenant, advice.replicas),
          .duration_s = to_seconds(advice.simulated),
          .requests = advice.requests,
          .slo = slo_entry(advice.outcome),
          .meets_every_slo = advice.still_missing.empty(),
          .text = advice_sentence(summary, advice)};
}

}  // namespace

Added<NextMeasurementEntry> measurement_entry(const std::optional<analysis::NextMeasurement>& next,
                                              analysis::ErrorShares error) {
  if (!next) return {};
  return {NextMeasurementEntry{next->tenant, next->key, next->error_after.p50, next->error_after.tail,
                               measurement_sentence(*next, error)}};
}

Added<WindowEntry> window_entry(const std::optional<analysis::WorstWindow>& window) {
  if (!window) return {};
  const analysis::BoundOutcome& outcome = window->outcome;
  const bool bounded = outcome.bound.limit != analysis::no_limit;
  WindowEntry entry{.start_s = to_seconds(window->start),
                    .length_s = to_seconds(window->length),
                    .key = outcome.bound.key,
                    .observed_us = outcome.observed,
                    .limit_us = only_if(bounded, outcome.bound.limit),
                    .met = only_if(bounded, outcome.met),
                    .requests = window->values,
                    .estimated = window->estimated,
                    .text = workloads::window_sentence(*window)};
  if (window->in_log && window->in_log->zone) {
    entry.date = workloads::date_text(*window->in_log);
  } else if (window->in_log) {
    entry.log_time_s = to_seconds(window->in_log->time);
  }
  return {entry};
}

MemoryUseEntry seen_memory(const analysis::Summary& summary, analysis::MemoryUse memory) {
  if (summary.origin.programs == ProgramWatch::untraced && !summary.traced_part) return {};
  if (!summary.origin.contexts_known) return {.allocated = memory.allocated};
  return {.total = memory.total(), .contexts = memory.contexts, .allocated = memory.allocated};
}

ExpectationEntry expectation_entry(const analysis::ExpectationOutcome& outcome) {
  constexpr std::array words{"met", "missed", "skipped"};
  const bool tested = outcome.state != analysis::ExpectationOutcome::State::skipped;
  return {.outcome = words.at(static_cast<std::size_t>(outcome.state)),
          .met = only_if(tested, outcome.state == analysis::ExpectationOutcome::State::met),
          .line = outcome.line,
          .subject = outcome.subject,
          .expected = outcome.expected,
          .observed = only_if(tested, outcome.observed),
          .text = expectation_sentence(outcome)};
}

ResultDocument document_of(const analysis::Summary& summary) {
  const Origin& origin = summary.origin;
  const auto each = [&](const auto& items, auto convert) {
    return entries_of(items, [&](const auto& item) { return convert(summary, item); });
  };
  std::vector<TenantEntry> tenants = each(summary.tenants, tenant_entry);
  return {.source = source_word(origin.source),
          .checked_on_hardware = only_if(origin.source != Source::measured, origin.checked_on_hardware),
          .unchecked_because = {unless_empty(summary.unchecked)},
          .headline = headline(summary),
          .problems = {problems_of(summary, tenants)},
          .scenario = summary.scenario,
          .sharing = summary.sharing,
          .conditions = {summary.conditions},
          .duration_s = to_seconds(summary.duration),
          .warmup_s = to_seconds(summary.warmup),
          .seed = summary.seed,
          .device = origin.device,
          .gpu = {.name = origin.gpu,
                  .sm_count = origin.sm_count,
                  .memory_bytes = only_if(origin.memory.count > 0, origin.memory),
                  .driver = unless_empty(origin.driver),
                  .compute_mode = unless_empty(origin.compute_mode),
                  .throttling = only_if(origin.throttling_known, origin.throttling)},
          .interrupted = origin.interrupted,
          .parts = {parts_entry(summary)},
          .verdict = verdict_entry(summary.verdict),
          .tenants = std::move(tenants),
          .peak_memory_bytes = seen_memory(summary, summary.peak_memory),
          .failures = failure_entries(summary),
          .blocked_calls = each(summary.blocked_calls, blocked_entry),
          .starvation = each(summary.starvation, starvation_entry),
          .expectations = {entries_of(summary.expectations, expectation_entry)},
          .what_if_gpu = unless_empty(summary.what_if_gpu),
          .advice = each(summary.advice, advice_entry),
          .lost_records = summary.lost_records,
          .warnings = summary.warnings};
}

}  // namespace cotenant::results
