#include "report/trial_json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "scenario/keys/profile_keys.hpp"

namespace cotenant {
namespace {

// To three decimals. Null for the latency of a request that never ends.
Json rounded_or_null(double value) {
  return std::isfinite(value) ? Json(std::round(value * 1000) / 1000) : Json();
}

Json percentiles_json(const std::optional<LatencyFigures>& latency) {
  const auto at = [&](Duration LatencyFigures::* member) {
    return latency ? json_us((*latency).*member) : Json();
  };
  return {{"mean", at(&LatencyFigures::mean)},
          {"p50", at(&LatencyFigures::p50)},
          {"p95", at(&LatencyFigures::p95)},
          {"p99", at(&LatencyFigures::p99)},
          {"max", at(&LatencyFigures::max)}};
}

Json tenant_trial_json(const TenantTrial& tenant) {
  Json bounds = Json::array();
  for (const BoundEstimate& estimate : tenant.bounds) {
    bounds.push_back({{"key", estimate.bound.key},
                      {"limit_us", json_us(estimate.bound.limit)},
                      {"observed_us", rounded_or_null(estimate.microseconds.value)},
                      {"low_us", rounded_or_null(estimate.microseconds.low)},
                      {"high_us", rounded_or_null(estimate.microseconds.high)},
                      {"met", estimate.met}});
  }
  return {{"name", tenant.name},
          {"replicas", tenant.replicas},
          {"status", to_string(tenant.status)},
          {"requests", tenant.requests},
          {"unfinished", tenant.unfinished},
          {"throughput_rps", rounded_or_null(tenant.throughput_per_second.value)},
          {"slo_met", or_null(tenant.slo_met)},
          {"latency_us", percentiles_json(tenant.latency)},
          {"bounds", bounds},
          {"load", tenant.load ? rounded_or_null(*tenant.load) : Json()},
          {"overloaded", tenant.queue_grows},
          {"replica_memory_bytes", tenant.replica_memory.count}};
}

}  // namespace

Json profile_json(const GpuProfile& gpu) {
  return {{"profile", gpu.id},
          {"name", gpu.name},
          {"generation", keys::generation().write(gpu.generation)->text},
          {"sm_count", gpu.sm_count},
          {"memory_bytes", gpu.memory.count}};
}

Json model_error_json(const ModelError& error) {
  return {{"relative", error.relative},
          {"checked_on_hardware", error.unchecked.empty()},
          {"unchecked_because", text_or_null(error.unchecked)}};
}

Json miss_json(const std::optional<Miss>& miss) {
  if (!miss) return {};
  return {{"limit", to_string(miss->limit)}, {"tenant", text_or_null(miss->tenant)}, {"text", miss->reason}};
}

Json trial_json(const Trial& trial) {
  Json tenants = Json::array();
  for (const TenantTrial& tenant : trial.tenants) tenants.push_back(tenant_trial_json(tenant));
  return {{"fits", trial.fits()},
          {"marginal", !trial.certain},
          {"miss", miss_json(trial.miss)},
          {"runs", trial.runs},
          {"duration_s", to_seconds(trial.duration)},
          {"memory_bytes", trial.memory.count},
          {"tenants", tenants}};
}

Json node_json(const Scenario& scenario, int gpus, int slots, const Trial& trial) {
  const bool mig = scenario.sharing == Sharing::mig;
  Json tenants = Json::array();
  for (const Tenant& tenant : scenario.tenants) {
    const bool limited = scenario.sharing == Sharing::mps && tenant.mps_thread_percent;
    tenants.push_back({{"name", tenant.name},
                       {"replicas", tenant.replicas},
                       {"cpu_cores", trial.cpu_cores.at(tenant.name)},
                       {"mig_profile", mig ? text_or_null(tenant.mig_profile) : Json()},
                       {"mig_instance", mig ? text_or_null(tenant.mig_instance) : Json()},
                       {"mps_thread_percent", limited ? Json(*tenant.mps_thread_percent) : Json()}});
  }
  return {{"gpu", profile_json(*scenario.gpu)},
          {"gpus", gpus},
          {"sharing", to_string(scenario.sharing)},
          {"time_slice", to_string(scenario.time_slice)},
          {"slots", slots},
          {"cpu_cores", cpu_cores_of(scenario, trial)},
          {"tenants", tenants},
          {"worst_gpu", trial_json(trial)}};
}

}  // namespace cotenant
