#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/summary.hpp"
#include "planning/trial/sample.hpp"

// Whether the tenants of one GPU all get what they need, from several runs pooled.
namespace cotenant::planning {

enum class Limit { latency, memory, throughput, clients };

std::string_view to_string(Limit limit);

struct Miss {
  Limit limit = Limit::latency;
  std::string tenant;  // Empty where it is the GPU's own limit.
  std::string reason;
};

// The interval covers the spread between seeds, at 95%, and the model's error. Infinite: it never ends.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

struct BoundEstimate {
  LatencyBound bound;
  Estimate microseconds;
  bool met = false;

  [[nodiscard]] double share() const { return microseconds.value / to_microseconds(bound.limit); }
};

struct LatencyFigures {
  Duration mean{};
  Duration p50{};
  Duration p95{};
  Duration p99{};
  Duration max{};
};

struct TenantTrial {
  std::string name;
  int replicas = 0;
  ReplicaStatus status = ReplicaStatus::ok;
  std::int64_t requests = 0;
  std::int64_t unfinished = 0;
  std::optional<LatencyFigures> latency;  // Of the finished requests.
  std::vector<BoundEstimate> bounds;
  Estimate throughput_per_second;
  std::optional<double> promised_per_second;
  std::optional<bool> slo_met;
  std::optional<double> load;  // Open loop only.
  bool queue_grows = false;
  Bytes replica_memory;
  std::shared_ptr<const LlmEngine> engine;  // Of an LLM server.
  std::vector<Duration> phases;             // Those that were played.
  std::optional<analysis::WorstWindow> worst_window;
};

struct Trial {
  std::vector<TenantTrial> tenants;  // Empty where the GPU cannot even start them.
  std::optional<Miss> miss;
  // The outcome is the same at either end of every interval.
  bool certain = true;
  // The outcome could be another with other seeds.
  bool close = false;
  // The largest of all figures as a share of its limit.
  double pressure = 0;
  // The same, of those that depend on time.
  double time_pressure = 0;
  // How many times the requests that it had the highest percentile needs; at most 1 when there were enough.
  double shortfall = 0;
  // The same, for the queue of the busiest replica to reach its usual length.
  double unsettled = 0;
  Bytes memory;
  // By tenant: what one replica needs of the host.
  std::map<std::string, double> cpu_cores;
  int runs = 0;
  Duration duration{};
  // A shorter run leaves out some tenant's effect.
  Duration shortest_run{};
  // Its figures are estimates from the stretches of a long log that matter.
  bool on_stretches = false;

  // Its figures are then those of fewer replicas than it was asked about.
  [[nodiscard]] bool lost_a_replica() const {
    return std::ranges::any_of(tenants, [](const TenantTrial& tenant) { return is_failure(tenant.status); });
  }
  // No other arrivals would change that.
  [[nodiscard]] bool lacks_room() const {
    return miss && (miss->limit == Limit::memory || miss->limit == Limit::clients);
  }
  [[nodiscard]] bool needs_whole_logs() const { return on_stretches && !lacks_room(); }
  // Fewer than ten requests lie beyond a percentile.
  [[nodiscard]] bool has_too_few_requests() const { return shortfall > 2; }
  [[nodiscard]] bool fits() const { return !miss; }
  [[nodiscard]] bool surely_fits() const { return fits() && certain; }
  [[nodiscard]] bool may_fit() const { return fits() || !certain; }
};

struct Criteria {
  // The share of each latency bound, of the GPU's memory and of each tenant's capacity that must stay unused.
  double headroom = 0;
  // By tenant. The figures of one that is not listed are taken as they are.
  std::map<std::string, analysis::ErrorShares> model_errors;
  // Tenants whose queue may grow without bound: neighbours that promise nothing.
  std::vector<std::string> best_effort;
  std::optional<Bytes> replica_memory_limit;
};

// How many requests a trial gathers before it trusts the figure.
double requests_for(const LatencyBound& bound);

Trial judge(const Scenario& scenario, std::span<const Sample> samples, const Criteria& criteria);

// Of all the scenario's replicas together.
double cpu_cores_of(const Scenario& scenario, const Trial& trial);

// The trial that stands for both, where either may come about.
Trial worse_of(Trial first, Trial second);

// The same for two mixes that a node's GPUs can get, with each tenant of either as it fares at worst.
Trial worst_of_mixes(Trial first, Trial second);

}  // namespace cotenant::planning
