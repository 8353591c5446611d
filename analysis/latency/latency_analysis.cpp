#include "analysis/latency/latency_analysis.hpp"

namespace cotenant::analysis {

LatencyAnalysis::LatencyAnalysis(const Scenario& scenario)
    : scenario_(&scenario), replicas_(replicas_of(scenario)) {
  for (const Tenant& tenant : scenario.tenants) {
    tenants_.push_back({.slo = tenant.slo, .late = std::vector<std::int64_t>(tenant.slo.latency.size())});
    queues_.emplace_back(scenario, tenant);
  }
}

void LatencyAnalysis::on(const RequestRecord& request) {
  const Replica replica = replicas_[request.replica];
  TenantLatency& tenant = tenants_[replica.tenant];
  queues_[replica.tenant].add(replica.number, request);
  const Instant warm = run_start + scenario_->warmup;
  if (request.end >= warm && request.end <= run_start + scenario_->duration) ++tenant.ended_in_window;
  if (request.due < warm) return;
  const Duration latency = request.end - request.due;
  tenant.latency.add(latency);
  for (std::size_t bound = 0; bound < tenant.late.size(); ++bound) {
    tenant.late[bound] += latency > tenant.slo.latency[bound].limit ? 1 : 0;
  }
}

void LatencyAnalysis::on(const ExitRecord& exit) {
  const Replica replica = replicas_[exit.replica];
  TenantLatency& tenant = tenants_[replica.tenant];
  tenant.unfinished += exit.unfinished;
  queues_[replica.tenant].add_unfinished(replica.number, exit.unfinished);
  if (exit.status != ReplicaStatus::ok && !tenant.failed()) tenant.status = exit.status;
  if (exit.status == ReplicaStatus::interrupted) {
    interrupted_at_ = std::max(interrupted_at_.value_or(run_start), exit.time);
  }
}

std::vector<TenantLatency> LatencyAnalysis::tenants() const {
  std::vector<TenantLatency> tenants = tenants_;
  QueueTrend::Presence crowd;
  for (const QueueTrend& queue : queues_) queue.add_to(crowd);
  const Duration played = std::min(scenario_->duration, interrupted_at_.value_or(never) - run_start);
  for (std::size_t index = 0; index < tenants.size(); ++index) {
    tenants[index].window = std::max(played - scenario_->warmup, Duration{});
    tenants[index].overloaded = tenants[index].status == ReplicaStatus::ok && queues_[index].grows(crowd);
  }
  return tenants;
}

}  // namespace cotenant::analysis
