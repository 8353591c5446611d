#pragma once

#include "analysis/summary.hpp"
#include "results/fields.hpp"

// The document of `run` and `simulate`.
namespace cotenant::results {

struct CardEntry {
  BOOST_HANA_DEFINE_STRUCT(CardEntry, (Text, name), (int, sm_count), (Maybe<Bytes>, memory_bytes),
                           (Maybe<Text>, driver), (Maybe<Text>, compute_mode), (Maybe<Texts>, throttling));
};
struct VerdictEntry {
  BOOST_HANA_DEFINE_STRUCT(VerdictEntry, (Text, execution), (Figure<Duration>, slice_us),
                           (Figure<Duration>, switch_us), (Figure<Duration>, overlap_us),
                           (Maybe<Duration>, busy_us), (Maybe<Count>, context_changes),
                           (Maybe<Count>, mid_kernel_changes), (Maybe<Count>, full_slices),
                           (Maybe<Count>, waits), (Maybe<Count>, interruptions), (Text, text));
};
struct MemoryUseEntry {
  BOOST_HANA_DEFINE_STRUCT(MemoryUseEntry, (Maybe<Bytes>, total), (Maybe<Bytes>, contexts),
                           (Maybe<Bytes>, allocated));
};

struct PercentilesEntry {
  BOOST_HANA_DEFINE_STRUCT(PercentilesEntry, (Figure<Duration>, mean), (Figure<Duration>, p50),
                           (Figure<Duration>, p95), (Figure<Duration>, p99), (Figure<Duration>, max));
};
struct QuantileEntry {
  BOOST_HANA_DEFINE_STRUCT(QuantileEntry, (double, quantile), (Duration, us));
};
// How a tenant's requests fared, in a run or in a trial.
struct ServedEntry {
  BOOST_HANA_DEFINE_STRUCT(ServedEntry, (Count, requests), (Count, unfinished),
                           (Figure<double>, throughput_rps), (Maybe<bool>, slo_met),
                           (PercentilesEntry, latency_us));
};

struct WindowEntry {
  BOOST_HANA_DEFINE_STRUCT(WindowEntry, (double, start_s), (double, length_s), (Maybe<Text>, date),
                           (Maybe<double>, log_time_s), (Text, key), (Maybe<Duration>, observed_us),
                           (Maybe<Duration>, limit_us), (Maybe<bool>, met), (Count, requests),
                           (bool, estimated), (Text, text));
};
Added<WindowEntry> window_entry(const std::optional<analysis::WorstWindow>& window);

struct BoundOutcomeEntry {
  BOOST_HANA_DEFINE_STRUCT(BoundOutcomeEntry, (Text, key), (Duration, limit_us),
                           (Maybe<Duration>, observed_us), (bool, met), (Count, requests_needed));
};
struct ThroughputEntry {
  BOOST_HANA_DEFINE_STRUCT(ThroughputEntry, (double, at_least_rps), (bool, met));
};
struct SloEntry {
  BOOST_HANA_DEFINE_STRUCT(SloEntry, (std::vector<BoundOutcomeEntry>, latency),
                           (Maybe<ThroughputEntry>, throughput), (Added<double>, window_s));
};

// No tenant stands for all those that are not listed.
struct WaitEntry {
  BOOST_HANA_DEFINE_STRUCT(WaitEntry, (Maybe<Text>, tenant), (Duration, us));
};
struct BlameEntry {
  BOOST_HANA_DEFINE_STRUCT(BlameEntry, (Duration, latency_us), (Duration, own_gpu_us),
                           (Duration, own_host_us), (Duration, queue_us), (Duration, switch_us),
                           (std::vector<WaitEntry>, waiting_for), (Added<std::vector<WaitEntry>>, caused_by));
};
struct MeanBlameEntry {
  BOOST_HANA_DEFINE_STRUCT(MeanBlameEntry, (Count, requests), (Inline<BlameEntry>, blame));
};
struct TenantBlameEntry {
  BOOST_HANA_DEFINE_STRUCT(TenantBlameEntry, (Maybe<MeanBlameEntry>, all), (Maybe<MeanBlameEntry>, slowest),
                           (Added<Maybe<MeanBlameEntry>>, slowest_first_tokens),
                           (Added<Maybe<MeanBlameEntry>>, longest_gaps));
};
struct SlowRequestEntry {
  BOOST_HANA_DEFINE_STRUCT(SlowRequestEntry, (int, replica), (int, instance), (Duration, due_us),
                           (Duration, start_us), (Duration, end_us), (Inline<BlameEntry>, blame));
};

template <typename T>
struct MedianAndTail {
  BOOST_HANA_DEFINE_STRUCT(MedianAndTail, (T, p50), (T, p99));
};
struct AloneEntry {
  BOOST_HANA_DEFINE_STRUCT(AloneEntry, (Text, source), (bool, checked_on_hardware), (Count, requests),
                           (MedianAndTail<Duration>, latency_us), (MedianAndTail<double>, slowdown));
};

struct NextMeasurementEntry {
  BOOST_HANA_DEFINE_STRUCT(NextMeasurementEntry, (Text, tenant), (Text, key), (double, model_error),
                           (double, tail_model_error), (Text, text));
};

Added<NextMeasurementEntry> measurement_entry(const std::optional<analysis::NextMeasurement>& next,
                                              analysis::ErrorShares error);

struct TenantEntry {
  BOOST_HANA_DEFINE_STRUCT(TenantEntry, (Text, name), (Text, status), (Added<bool>, failed_as_expected),
                           (int, replicas), (Inline<ServedEntry>, served), (Added<PercentilesEntry>, ttft_us),
                           (Added<PercentilesEntry>, itl_us), (Added<PercentilesEntry>, tpot_us),
                           (Added<Count>, kv_cache_tokens), (Added<Count>, preemptions),
                           (Added<Figure<double>>, model_error), (Added<Figure<double>>, tail_model_error),
                           (Added<NextMeasurementEntry>, measure_next), (bool, overloaded),
                           (Maybe<SloEntry>, slo), (Added<WindowEntry>, worst_window),
                           (Figure<double>, gpu_share), (Figure<double>, cpu_cores),
                           (MemoryUseEntry, peak_memory_bytes), (Maybe<AloneEntry>, alone),
                           (TenantBlameEntry, blame), (std::vector<SlowRequestEntry>, slowest_requests),
                           (std::vector<QuantileEntry>, latency_curve));
};

// Which figures come from which part of a real run with users' own programs.
struct PartEntry {
  BOOST_HANA_DEFINE_STRUCT(PartEntry, (double, duration_s), (Texts, fields));
};
struct TracedTenantEntry {
  BOOST_HANA_DEFINE_STRUCT(TracedTenantEntry, (Text, name), (Maybe<Duration>, p50_us));
};
struct TracedPartEntry {
  BOOST_HANA_DEFINE_STRUCT(TracedPartEntry, (Inline<PartEntry>, part),
                           (std::vector<TracedTenantEntry>, tenants));
};
struct PartsEntry {
  BOOST_HANA_DEFINE_STRUCT(PartsEntry, (PartEntry, untraced), (Maybe<TracedPartEntry>, traced), (Text, text));
};

// Its `text` follows the tenant's name and a colon.
struct ProblemEntry {
  BOOST_HANA_DEFINE_STRUCT(ProblemEntry, (Text, tenant), (Text, text), (Maybe<Text>, cause));
};
struct FailureEntry {
  BOOST_HANA_DEFINE_STRUCT(FailureEntry, (Text, tenant), (int, replica), (Text, status),
                           (Maybe<Text>, cause));
};
struct BlockedCallsEntry {
  BOOST_HANA_DEFINE_STRUCT(BlockedCallsEntry, (Text, tenant), (Text, call), (Text, cause),
                           (Maybe<Text>, kernel), (int, queue_depth), (Count, count), (Duration, total_us),
                           (Duration, longest_us), (Duration, longest_at_us), (Text, text));
};
struct StarvationEntry {
  BOOST_HANA_DEFINE_STRUCT(StarvationEntry, (Text, tenant), (Text, kernel), (Count, count),
                           (Duration, first_at_us), (int, resident_blocks), (int, unplaced_blocks),
                           (Text, text));
};
struct ExpectationEntry {
  BOOST_HANA_DEFINE_STRUCT(ExpectationEntry, (Text, outcome), (Maybe<bool>, met), (int, line),
                           (Text, subject), (Text, expected), (Maybe<Text>, observed), (Text, text));
};
struct AdviceEntry {
  BOOST_HANA_DEFINE_STRUCT(AdviceEntry, (Text, source), (bool, checked_on_hardware), (Text, tenant),
                           (Text, change), (Maybe<Text>, changed_tenant), (Maybe<int>, replicas),
                           (double, duration_s), (Count, requests), (SloEntry, slo), (bool, meets_every_slo),
                           (Text, text));
};

struct ResultDocument {
  static constexpr std::string_view kind = "result";
  BOOST_HANA_DEFINE_STRUCT(ResultDocument, (Text, source), (Maybe<bool>, checked_on_hardware),
                           (Added<Maybe<Text>>, unchecked_because), (Text, headline),
                           (Added<std::vector<ProblemEntry>>, problems), (Text, scenario), (Sharing, sharing),
                           (Added<Texts>, conditions), (double, duration_s), (double, warmup_s),
                           (std::uint64_t, seed), (Text, device), (CardEntry, gpu), (bool, interrupted),
                           (Added<Maybe<PartsEntry>>, parts), (VerdictEntry, verdict),
                           (std::vector<TenantEntry>, tenants), (MemoryUseEntry, peak_memory_bytes),
                           (std::vector<FailureEntry>, failures),
                           (std::vector<BlockedCallsEntry>, blocked_calls),
                           (std::vector<StarvationEntry>, starvation),
                           (Added<std::vector<ExpectationEntry>>, expectations), (Maybe<Text>, what_if_gpu),
                           (std::vector<AdviceEntry>, advice), (Count, lost_records), (Texts, warnings));
};

ResultDocument document_of(const analysis::Summary& summary);

// As much of it as a real run could see.
MemoryUseEntry seen_memory(const analysis::Summary& summary, analysis::MemoryUse memory);
ExpectationEntry expectation_entry(const analysis::ExpectationOutcome& outcome);

}  // namespace cotenant::results
