#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "analysis/blame/blame.hpp"
#include "analysis/latency/tenant_latency.hpp"
#include "analysis/verdict/verdict.hpp"
#include "scenario/expectations.hpp"
#include "timeline/origin.hpp"

// The answers of one run: all that the terminal and the JSON document show.
namespace cotenant::analysis {

struct MemoryUse {
  Bytes contexts;
  Bytes allocated;

  [[nodiscard]] Bytes total() const { return contexts + allocated; }
};

// One replica of a tenant with the GPU to itself. Always simulated.
struct Alone {
  std::int64_t requests = 0;
  Duration p50{};
  Duration p99{};
  // The tenant's latency in this result over its latency alone.
  double p50_slowdown = 0;
  double p99_slowdown = 0;
  bool checked_on_hardware = false;
};

// One change with which a missed SLO is met. Always simulated.
struct Advice {
  enum class Change { fewer_replicas, mps, move_neighbour };

  Change change = Change::mps;
  int tenant = 0;    // Whose SLO.
  int changed = 0;   // The tenant that has fewer replicas, or moves away.
  int replicas = 0;  // How many of them stay.
  // The evidence.
  Duration simulated{};
  std::int64_t requests = 0;
  SloOutcome outcome;
  bool checked_on_hardware = false;
  std::vector<int> still_missing;  // The tenants that stay, and miss their SLOs with this change.
};

// How far a simulated figure may lie from the real one, as a share of the real one.
struct ErrorShares {
  double p50 = 0;   // Also of means, throughput and percentiles up to the p90.
  double tail = 0;  // Of higher percentiles and the maximum.

  [[nodiscard]] double of(const LatencyBound& bound) const { return bound.quantile > 0.9 ? tail : p50; }
  void raise_to(ErrorShares other) { *this = {std::max(p50, other.p50), std::max(tail, other.tail)}; }
};

// Where services are described by their figures: the one measurement that would narrow an error most.
struct NextMeasurement {
  std::string tenant;  // Whom to measure.
  std::string key;     // Of its `workload`: "trace", or a counter.
  ErrorShares error_after;
};

struct TenantSummary {
  std::string name;
  int replicas = 1;
  bool closed_loop = false;
  TenantLatency served;
  std::optional<SloOutcome> slo;
  // The part of the throughput window in which it held the GPU. Replicas that run at once divide that time.
  // None for a program whose kernels were not seen, which has no blame either.
  std::optional<double> gpu_share;
  // CPU time over lifetime, summed over its replicas. None if one of them did not report it.
  std::optional<double> cpu_cores;
  MemoryUse peak_memory;
  MeanBlame blame;
  MeanBlame tail_blame;                // Of the slowest 1%.
  std::vector<BlamedRequest> slowest;  // The slowest first.
  // Of an LLM server: a replica's capacity, and the slowest 1% of its first tokens and of its steps.
  std::optional<std::int64_t> kv_cache_tokens;
  MeanBlame first_token_blame;
  MeanBlame gap_blame;
  std::optional<Alone> alone;
  std::optional<ErrorShares> model_error;  // Of a simulation.
  std::optional<NextMeasurement> measure_next;
};

struct ReplicaSummary {
  std::string label;
  Replica id;
  ReplicaStatus status = ReplicaStatus::ok;
  std::string cause;  // Of a failure.
};

// Host calls of one tenant that blocked for long for the same reason.
struct BlockedCalls {
  using Cause = BlockingCause;

  int tenant = 0;
  HostCall call = HostCall::launch;
  Cause cause = Cause::unknown;
  std::string kernel;   // The one that was waited for, if any.
  int queue_depth = 0;  // The most kernels that were queued at one of the calls.
  std::int64_t count = 0;
  Duration total{};
  Duration longest{};
  Instant longest_at;
};

// Grids of one kernel whose resident blocks waited for blocks that could not be placed.
struct Starvation {
  int tenant = 0;
  std::string kernel;
  std::int64_t count = 0;
  // Of the first.
  Instant time;
  int resident_blocks = 0;
  int unplaced_blocks = 0;
};

inline constexpr std::ptrdiff_t most_glimpsed_holds = 17;

struct Hold {
  ReplicaIndex replica = 0;
  Instant begin;
  Instant end;
};

struct ExpectationOutcome {
  // An expectation for another generation of GPU is skipped.
  enum class State { met, missed, skipped };

  State state = State::met;
  int line = 0;
  std::string subject;
  std::string expected;
  std::string observed;
  // Of a check on a tenant's status: its name.
  std::string status_of;
};

// The second part of a real run with users' own programs: see traced_part.hpp.
struct TracedPart {
  Duration duration{};
  std::vector<std::optional<Duration>> medians;  // By tenant: its latency while the programs were traced.
};

struct Summary {
  std::string scenario;
  Sharing sharing = Sharing::time_slicing;
  Duration duration{};
  Duration warmup{};
  std::uint64_t seed = 0;
  std::vector<std::string> conditions;  // See conditions.hpp.
  Origin origin;
  std::optional<TracedPart> traced_part;
  // Of a simulation that was not checked on hardware: why not.
  std::string unchecked;
  Verdict verdict;
  std::vector<TenantSummary> tenants;
  std::vector<ReplicaSummary> replicas;
  MemoryUse peak_memory;
  std::int64_t lost_records = 0;
  std::vector<BlockedCalls> blocked_calls;  // The longest total first.
  std::vector<Starvation> starvation;
  // Who held the GPU for a moment, from the first contention after the warm-up.
  std::vector<Hold> glimpse;
  // The profile behind `alone` and `advice`; empty if there was none.
  std::string what_if_gpu;
  std::vector<Advice> advice;
  std::vector<ExpectationOutcome> expectations;
  std::vector<std::string> warnings;
};

// The tenant failed, and in just the way that an expectation says.
bool failed_as_expected(const Summary& summary, const TenantSummary& tenant);
// It failed unexpectedly, missed its SLO or cannot keep up.
bool has_problem(const Summary& summary, const TenantSummary& tenant);
std::int64_t count_expectations(const Summary& summary, ExpectationOutcome::State state);

// An interruption goes before a failed worker, and that before a missed SLO.
ExitCode exit_code_of(const Summary& summary);

}  // namespace cotenant::analysis
