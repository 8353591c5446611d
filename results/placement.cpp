#include "results/placement.hpp"

#include <cmath>

#include "planning/trial/engine_shares.hpp"

namespace cotenant::results {
namespace {

// To three decimals. None for the latency of a request that never ends.
Maybe<double> rounded(double value) {
  return only_if(std::isfinite(value), std::round(value * 1000) / 1000);
}

EstimateEntry estimate_entry(const planning::BoundEstimate& estimate) {
  const auto [value, low, high] = estimate.microseconds;
  return {estimate.bound.key, estimate.bound.limit, rounded(value),
          rounded(low),       rounded(high),        estimate.met};
}

TenantTrialEntry tenant_trial_entry(const planning::TenantTrial& tenant) {
  ServedEntry served{tenant.requests, tenant.unfinished, rounded(tenant.throughput_per_second.value),
                     tenant.slo_met};
  if (const std::optional<planning::LatencyFigures>& latency = tenant.latency)
    served.latency_us = {latency->mean, latency->p50, latency->p95, latency->p99, latency->max};
  TenantTrialEntry entry{.name = tenant.name,
                         .replicas = tenant.replicas,
                         .status = Text(to_string(tenant.status)),
                         .served = {served},
                         .bounds = entries_of(tenant.bounds, estimate_entry),
                         .load = tenant.load ? rounded(*tenant.load) : std::nullopt,
                         .overloaded = tenant.queue_grows,
                         .replica_memory_bytes = tenant.replica_memory,
                         .worst_window = window_entry(tenant.worst_window),
                         .slo_throughput_rps = {tenant.promised_per_second}};
  if (tenant.engine) {
    entry.gpu_memory_utilization = {tenant.engine->gpu_memory_utilization};
    entry.kv_cache_tokens = {tenant.engine->kv_cache_tokens()};
  }
  return entry;
}

Maybe<EngineEntry> engine_entry(const Tenant& tenant) {
  if (!planning::has_engine(tenant)) return std::nullopt;
  const LlmSettings& settings = tenant.llm->settings;
  const LlmEngine& engine = *tenant.llm->engine;
  return EngineEntry{
      .gpu_memory_utilization = engine.gpu_memory_utilization,
      .kv_cache_tokens = engine.kv_cache_tokens(),
      .max_num_seqs = engine.max_num_seqs,
      .max_num_batched_tokens = engine.max_num_batched_tokens,
      .max_model_len = engine.max_model_len,
      .block_size = engine.block_size,
      .kv_cache_bits = settings.kv_bits,
      .weight_bits = settings.weight_bits,
      .enforce_eager = settings.enforce_eager,
      .async_scheduling =
          only_if(settings.async_scheduling.has_value() || !engine.overlaps_host, engine.overlaps_host)};
}

}  // namespace

ProfileEntry profile_entry(const GpuProfile& gpu) {
  return {gpu.id, gpu.name, {gpu.generation}, gpu.sm_count, gpu.memory};
}

ModelErrorEntry model_error_entry(const planning::ModelError& error) {
  return {error.relative.p50,
          {error.relative.tail},
          error.unchecked.empty(),
          unless_empty(error.unchecked),
          measurement_entry(error.measure_next, error.relative)};
}

Maybe<MissEntry> miss_entry(const std::optional<planning::Miss>& miss) {
  if (!miss) return std::nullopt;
  return MissEntry{Text(to_string(miss->limit)), unless_empty(miss->tenant), miss->reason};
}

TrialEntry trial_entry(const planning::Trial& trial) {
  return {.fits = trial.fits(),
          .marginal = !trial.certain,
          .miss = miss_entry(trial.miss),
          .runs = trial.runs,
          .duration_s = to_seconds(trial.duration),
          .on_stretches = {trial.on_stretches},
          .memory_bytes = trial.memory,
          .tenants = entries_of(trial.tenants, tenant_trial_entry)};
}

Placement placement_of(const Scenario& scenario, int gpus, int slots, const planning::Trial& trial) {
  const bool mig = scenario.mode().partitions;
  const auto resident = [&](const Tenant& tenant) {
    return Resident{
        .name = tenant.name,
        .replicas = tenant.replicas,
        .cpu_cores = {trial.cpu_cores.at(tenant.name)},
        .mig_profile = mig ? unless_empty(tenant.mig_profile) : std::nullopt,
        .mig_instance = mig ? unless_empty(tenant.mig_instance) : std::nullopt,
        .mps_thread_percent = scenario.mode().has_server ? tenant.mps_thread_percent : std::nullopt,
        .llm = {engine_entry(tenant)}};
  };
  return {.gpu = profile_entry(*scenario.gpu),
          .gpus = gpus,
          .sharing = scenario.sharing,
          .time_slice = scenario.time_slice,
          .slots = slots,
          .cpu_cores = {planning::cpu_cores_of(scenario, trial)},
          .tenants = entries_of(scenario.tenants, resident),
          .worst_gpu = trial_entry(trial)};
}

}  // namespace cotenant::results
