#pragma once

#include "results/answer_comparison.hpp"
#include "results/comparison.hpp"
#include "results/json.hpp"
#include "results/plan.hpp"
#include "results/sizing.hpp"

// The one writer and the one reader of the documents that the page or another command reads.
namespace cotenant::results {

// What the page draws of a run. docs/report.md gives the format.
struct PackedReplicaEntry {
  BOOST_HANA_DEFINE_STRUCT(PackedReplicaEntry, (int, tenant), (int, number), (Text, label));
};
struct KeptSpanEntry {
  BOOST_HANA_DEFINE_STRUCT(KeptSpanEntry, (Duration, from_us), (Duration, to_us));
};
struct PackedTableEntry {
  BOOST_HANA_DEFINE_STRUCT(PackedTableEntry, (std::uint64_t, rows), (Maybe<Duration>, cut_at_us),
                           (Added<std::vector<KeptSpanEntry>>, also_kept), (Texts, columns), (Text, data));
};
struct PackedTablesEntry {
  BOOST_HANA_DEFINE_STRUCT(PackedTablesEntry, (PackedTableEntry, slices), (PackedTableEntry, requests),
                           (PackedTableEntry, kernels), (PackedTableEntry, blocks),
                           (PackedTableEntry, copies), (PackedTableEntry, memory),
                           (Added<PackedTableEntry>, tokens));
};
struct PackedTimelineDocument {
  static constexpr std::string_view kind = "page-timeline";
  BOOST_HANA_DEFINE_STRUCT(PackedTimelineDocument, (std::uint64_t, result_crc32),
                           (std::vector<PackedReplicaEntry>, replicas), (Texts, kernel_names),
                           (PackedTablesEntry, tables));
};

// Any kind that nothing reads back is a monostate.
using Document = std::variant<std::monostate, ResultDocument, SizingDocument, PlanDocument,
                              ComparisonDocument, AnswerComparisonDocument, PackedTimelineDocument>;

Json json_of(const Document& document);
Json json_of(const std::vector<ExpectationEntry>& expectations);

// Of what parse_document() gave. Keys that it does not know are passed over. An InputError names `file` and
// the path of a field that is missing or of the wrong type.
Document document_in(const Json& json, const std::string& file);

}  // namespace cotenant::results
