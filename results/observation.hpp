#pragma once

#include "results/fields.hpp"
#include "results/json.hpp"
#include "scenario/sharing.hpp"

// The document of `observe`. docs/results.md defines its fields.
namespace cotenant::results {

template <typename T>
struct SourcedEntry {
  BOOST_HANA_DEFINE_STRUCT(SourcedEntry, (T, value), (Text, source));
};
template <typename T>
using SeenEntry = Maybe<SourcedEntry<T>>;

struct TokenTrafficEntry {
  BOOST_HANA_DEFINE_STRUCT(TokenTrafficEntry, (Text, model), (SeenEntry<double>, mean_input),
                           (SeenEntry<double>, mean_output), (SeenEntry<Duration>, mean_ttft_us),
                           (SeenEntry<Duration>, mean_itl_us), (SeenEntry<double>, gpu_memory_utilization));
};
struct TrafficEntry {
  BOOST_HANA_DEFINE_STRUCT(TrafficEntry, (SeenEntry<double>, rate_rps), (SeenEntry<double>, peak_rate_rps),
                           (SeenEntry<Duration>, mean_latency_us), (SeenEntry<Duration>, p50_us),
                           (SeenEntry<Duration>, p99_us), (SeenEntry<Duration>, mean_service_time_us),
                           (SeenEntry<double>, mean_batch_size), (Maybe<TokenTrafficEntry>, tokens));
};
struct ShareRangeEntry {
  BOOST_HANA_DEFINE_STRUCT(ShareRangeEntry, (double, least), (double, most));
};
struct OccupantEntry {
  BOOST_HANA_DEFINE_STRUCT(OccupantEntry, (Text, service), (Maybe<int>, pid), (Text, process),
                           (Text, container), (Text, pod), (Text, pod_namespace),
                           (SeenEntry<Bytes>, memory_bytes), (SeenEntry<double>, gpu_share),
                           (Added<ShareRangeEntry>, gpu_share_range), (TrafficEntry, traffic));
};
struct TurnWaitEntry {
  BOOST_HANA_DEFINE_STRUCT(TurnWaitEntry, (int, probes), (Duration, mean_us), (Duration, p50_us),
                           (Duration, p99_us), (Maybe<double>, busy_contexts), (double, cost),
                           (Bytes, memory_bytes));
};
struct ObservedGpuEntry {
  BOOST_HANA_DEFINE_STRUCT(ObservedGpuEntry, (Text, label), (Text, node), (int, index), (Text, uuid),
                           (Text, model), (Text, mig_profile), (Text, mig_instance),
                           (SeenEntry<Sharing>, sharing), (SeenEntry<Bytes>, memory_bytes),
                           (SeenEntry<Bytes>, used_memory_bytes), (SeenEntry<double>, gpu_active),
                           (SeenEntry<double>, sm_active), (SeenEntry<double>, dram_active),
                           (SeenEntry<double>, switches_per_second), (SeenEntry<Texts>, throttling),
                           (Maybe<TurnWaitEntry>, turn_wait), (std::vector<OccupantEntry>, occupants),
                           (Text, why_no_shares));
};

struct ObservationDocument {
  static constexpr std::string_view kind = "observation";
  BOOST_HANA_DEFINE_STRUCT(ObservationDocument, (Text, from), (Text, end), (Duration, period_us),
                           (bool, interrupted), (Texts, warnings), (std::vector<ObservedGpuEntry>, gpus));
};

struct NeighbourEntry {
  BOOST_HANA_DEFINE_STRUCT(NeighbourEntry, (Text, service), (Maybe<int>, pid), (Maybe<Text>, pod));
};
struct CrowdingEntry {
  BOOST_HANA_DEFINE_STRUCT(CrowdingEntry, (Text, gpu), (Text, state),
                           (Maybe<NeighbourEntry>, noisy_neighbour), (std::vector<NeighbourEntry>, crowding),
                           (std::vector<NeighbourEntry>, crowded), (Text, text), (Texts, notes),
                           (Maybe<Text>, would_tell));
};
struct ComparedEntry {
  BOOST_HANA_DEFINE_STRUCT(ComparedEntry, (Text, figure), (double, observed), (Maybe<double>, simulated),
                           (bool, fitted), (bool, agrees));
};
struct SoloEntry {
  BOOST_HANA_DEFINE_STRUCT(SoloEntry, (Duration, value), (Duration, low), (Duration, high));
};
struct PresentTenantEntry {
  BOOST_HANA_DEFINE_STRUCT(PresentTenantEntry, (Text, name), (Text, written_as), (int, replicas),
                           (Maybe<SoloEntry>, solo_latency_us), (std::vector<ComparedEntry>, figures));
};
struct PresentEntry {
  BOOST_HANA_DEFINE_STRUCT(PresentEntry, (Text, gpu), (Text, scenario), (std::vector<ComparedEntry>, figures),
                           (std::vector<PresentTenantEntry>, tenants), (Texts, caveats));
};
struct ObservedResidentEntry {
  BOOST_HANA_DEFINE_STRUCT(ObservedResidentEntry, (Text, name), (int, replicas), (Maybe<Text>, mig_profile),
                           (Maybe<Text>, mig_instance));
};
struct ObservedNodeEntry {
  BOOST_HANA_DEFINE_STRUCT(ObservedNodeEntry, (Text, node), (Maybe<Text>, type), (Sharing, sharing),
                           (std::vector<ObservedResidentEntry>, tenants));
};
struct WrittenFileEntry {
  BOOST_HANA_DEFINE_STRUCT(WrittenFileEntry, (Text, name), (std::uint64_t, crc32));
};

// The further fields of the document. They follow from those above, and `observe --from` makes them anew.
struct Findings {
  BOOST_HANA_DEFINE_STRUCT(Findings, (std::vector<CrowdingEntry>, crowding),
                           (std::vector<PresentEntry>, present), (std::vector<ObservedNodeEntry>, placement),
                           (std::vector<WrittenFileEntry>, files), (Texts, caveats));
};

// As for a Document, of which it is no kind because it has no page.
Json json_of(const ObservationDocument& observation, const Findings& findings);
ObservationDocument observation_in(const Json& json, const std::string& file);
Findings findings_in(const Json& json, const std::string& file);

}  // namespace cotenant::results
