#pragma once

#include "planning/platform.hpp"
#include "results/placement.hpp"

namespace cotenant::planning {
struct Plan;
}

// The document of `plan`.
namespace cotenant::results {

struct CostEntry {
  BOOST_HANA_DEFINE_STRUCT(CostEntry, (int, gpus), (double, cost));
};
struct LowerBoundEntry {
  BOOST_HANA_DEFINE_STRUCT(LowerBoundEntry, (double, cost), (Text, set_by), (double, gap),
                           (Added<bool>, proven), (Added<double>, proven_cost));
};
struct BaselineEntry {
  BOOST_HANA_DEFINE_STRUCT(BaselineEntry, (int, gpus), (double, cost), (double, saving));
};
struct ConvertedEntry {
  BOOST_HANA_DEFINE_STRUCT(ConvertedEntry, (Text, service), (int, batch_size), (Text, from),
                           (Duration, measured_us), (Duration, converted_us));
};
struct GpuTypeEntry {
  BOOST_HANA_DEFINE_STRUCT(GpuTypeEntry, (Text, name), (ProfileEntry, gpu), (Sharing, sharing),
                           (Maybe<double>, price), (int, per_node), (Maybe<double>, slowdown),
                           (Added<std::vector<ConvertedEntry>>, converted), (Count, nodes),
                           (int, spare_nodes), (Added<Maybe<int>>, count), (Added<int>, gpus_short));
};
struct ServiceEntry {
  BOOST_HANA_DEFINE_STRUCT(ServiceEntry, (Text, name), (int, replicas), (Maybe<double>, rate_rps),
                           (Maybe<MissEntry>, impossible));
};
// `name` stays the same from plan to plan. `host` is its machine, and `gpu_index` its GPU there if it is
// pinned.
struct PlannedNodeEntry {
  BOOST_HANA_DEFINE_STRUCT(PlannedNodeEntry, (Count, node), (Added<Text>, name), (Added<Text>, host),
                           (Added<Maybe<int>>, gpu_index), (Text, type), (ModelErrorEntry, model_error),
                           (Inline<Placement>, placement));
};

struct OptimisticEntry {
  BOOST_HANA_DEFINE_STRUCT(OptimisticEntry, (int, gpus), (double, cost), (double, saving), (bool, estimated));
};

// Of `plan --from`.
struct MoveEntry {
  BOOST_HANA_DEFINE_STRUCT(MoveEntry, (Text, service), (Maybe<Text>, from), (Maybe<Text>, to));
};
struct PreviousResidentEntry {
  BOOST_HANA_DEFINE_STRUCT(PreviousResidentEntry, (Text, name), (int, replicas));
};
struct PreviousNodeEntry {
  BOOST_HANA_DEFINE_STRUCT(PreviousNodeEntry, (Text, name), (Text, host), (Maybe<int>, gpu_index),
                           (Text, type), (std::vector<PreviousResidentEntry>, tenants));
};
struct FaultEntry {
  BOOST_HANA_DEFINE_STRUCT(FaultEntry, (Maybe<Text>, node), (Text, text));
};
struct CurrentEntry {
  BOOST_HANA_DEFINE_STRUCT(CurrentEntry, (bool, holds), (std::vector<FaultEntry>, faults), (int, gpus),
                           (double, cost), (double, saving));
};
struct MoreMovesEntry {
  BOOST_HANA_DEFINE_STRUCT(MoreMovesEntry, (int, moves), (int, gpus), (double, cost), (double, saving));
};
struct ChangeEntry {
  BOOST_HANA_DEFINE_STRUCT(ChangeEntry, (Added<CurrentEntry>, current),
                           (Added<std::vector<MoveEntry>>, moves),
                           (Added<std::vector<MoreMovesEntry>>, more_moves),
                           (Added<std::vector<PreviousNodeEntry>>, previous_placement));
};

struct PlanDocument {
  static constexpr std::string_view kind = "plan";
  BOOST_HANA_DEFINE_STRUCT(PlanDocument, (Text, source), (Text, name), (planning::ClusterPlatform, platform),
                           (double, headroom), (double, spare_demand), (std::uint64_t, seed),
                           (bool, interrupted), (bool, complete), (Text, text), (bool, priced), (int, gpus),
                           (double, cost), (Added<double>, cpu_cores), (CostEntry, spare),
                           (LowerBoundEntry, lower_bound), (bool, optimal), (Added<Text>, margin),
                           (Added<OptimisticEntry>, optimistic), (Inline<ChangeEntry>, change),
                           (BaselineEntry, one_gpu_per_replica), (bool, checked_on_hardware),
                           (bool, memory_checked), (Texts, unknown_memory), (std::uint64_t, mixes_simulated),
                           (Texts, caveats), (Texts, warnings), (std::vector<GpuTypeEntry>, gpu_types),
                           (std::vector<ServiceEntry>, services), (std::vector<PlannedNodeEntry>, placement));
};

PlanDocument document_of(const planning::Plan& plan);

// In plain words, the same in the terminal and the document. They hold users' text unescaped.
std::string answer_sentence(const planning::Plan& plan);
std::vector<std::string> caveats_of(const planning::Plan& plan);
std::string money_text(double amount);  // "1,029,470", "7.20"

}  // namespace cotenant::results
