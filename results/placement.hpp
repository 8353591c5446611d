#pragma once

#include "planning/trial/model_error.hpp"
#include "planning/trial/trial.hpp"
#include "results/result.hpp"

// What the documents of `size` and `plan` share: who runs on a node, and the trial that says they fit.
namespace cotenant::results {

struct ProfileEntry {
  BOOST_HANA_DEFINE_STRUCT(ProfileEntry, (Text, profile), (Text, name), (Added<Generation>, generation),
                           (int, sm_count), (Bytes, memory_bytes));
};
struct ModelErrorEntry {
  BOOST_HANA_DEFINE_STRUCT(ModelErrorEntry, (double, relative), (Added<double>, tail),
                           (bool, checked_on_hardware), (Maybe<Text>, unchecked_because),
                           (Added<NextMeasurementEntry>, measure_next));
};
struct MissEntry {
  BOOST_HANA_DEFINE_STRUCT(MissEntry, (Text, limit), (Maybe<Text>, tenant), (Text, text));
};
struct EstimateEntry {
  BOOST_HANA_DEFINE_STRUCT(EstimateEntry, (Text, key), (Duration, limit_us), (Maybe<double>, observed_us),
                           (Maybe<double>, low_us), (Maybe<double>, high_us), (bool, met));
};
struct TenantTrialEntry {
  BOOST_HANA_DEFINE_STRUCT(TenantTrialEntry, (Text, name), (int, replicas), (Text, status),
                           (Inline<ServedEntry>, served), (std::vector<EstimateEntry>, bounds),
                           (Maybe<double>, load), (bool, overloaded), (Bytes, replica_memory_bytes),
                           (Added<double>, gpu_memory_utilization), (Added<Count>, kv_cache_tokens),
                           (Added<WindowEntry>, worst_window), (Added<double>, slo_throughput_rps));
};
struct TrialEntry {
  BOOST_HANA_DEFINE_STRUCT(TrialEntry, (bool, fits), (bool, marginal), (Maybe<MissEntry>, miss), (int, runs),
                           (double, duration_s), (Added<bool>, on_stretches), (Bytes, memory_bytes),
                           (std::vector<TenantTrialEntry>, tenants));
};

// An LLM server as it was simulated, under vLLM's names.
struct EngineEntry {
  BOOST_HANA_DEFINE_STRUCT(EngineEntry, (double, gpu_memory_utilization), (Count, kv_cache_tokens),
                           (int, max_num_seqs), (int, max_num_batched_tokens), (int, max_model_len),
                           (int, block_size), (int, kv_cache_bits), (Maybe<int>, weight_bits),
                           (bool, enforce_eager), (Maybe<bool>, async_scheduling));

  bool operator==(const EngineEntry&) const = default;
};

// `replicas` are those on one node, and `cpu_cores` those of each replica.
struct Resident {
  BOOST_HANA_DEFINE_STRUCT(Resident, (Text, name), (int, replicas), (Added<double>, cpu_cores),
                           (Maybe<Text>, mig_profile), (Maybe<Text>, mig_instance),
                           (Maybe<int>, mps_thread_percent), (Added<EngineEntry>, llm));

  // The replicas of version 0.1.0 had a core each.
  [[nodiscard]] double cores() const { return cpu_cores.written.value_or(1); }
  bool operator==(const Resident&) const = default;
};

// How one node is set up, and who runs on it. `slots` are those of each GPU.
struct Placement {
  BOOST_HANA_DEFINE_STRUCT(Placement, (ProfileEntry, gpu), (int, gpus), (Sharing, sharing),
                           (TimeSlice, time_slice), (int, slots), (Added<double>, cpu_cores),
                           (std::vector<Resident>, tenants), (TrialEntry, worst_gpu));
};

ProfileEntry profile_entry(const GpuProfile& gpu);
ModelErrorEntry model_error_entry(const planning::ModelError& error);
Maybe<MissEntry> miss_entry(const std::optional<planning::Miss>& miss);
TrialEntry trial_entry(const planning::Trial& trial);

// The scenario holds the replicas of the whole node.
Placement placement_of(const Scenario& scenario, int gpus, int slots, const planning::Trial& trial);

}  // namespace cotenant::results
