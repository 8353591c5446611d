#pragma once

#include "results/result.hpp"

// The document of `compare`: two results side by side.
namespace cotenant::results {

template <typename T>
struct Pair {
  BOOST_HANA_DEFINE_STRUCT(Pair, (T, a), (T, b));
};
// B - A and B / A - 1. None where a figure is missing; for the change, also where A's is zero.
struct FigurePair {
  BOOST_HANA_DEFINE_STRUCT(FigurePair, (Maybe<double>, a), (Maybe<double>, b), (Maybe<double>, difference),
                           (Maybe<double>, change));
};

// The path is as the user gave it. The label names what sets this run apart from the other.
struct ComparedResult {
  BOOST_HANA_DEFINE_STRUCT(ComparedResult, (Text, path), (Text, scenario), (Text, source),
                           (Maybe<bool>, checked_on_hardware), (Text, gpu), (Sharing, sharing),
                           (double, duration_s), (bool, interrupted), (Added<Texts>, conditions),
                           (Added<Text>, label));
};
struct ComparedVerdict {
  BOOST_HANA_DEFINE_STRUCT(ComparedVerdict, (Pair<Text>, execution), (FigurePair, slice_us),
                           (FigurePair, switch_us), (FigurePair, overlap_us));
};
// Tenants are matched by name. One that a result lacks has no status there, and no figures.
struct ComparedTenant {
  BOOST_HANA_DEFINE_STRUCT(ComparedTenant, (Text, name), (Pair<Maybe<Text>>, status),
                           (Pair<Maybe<bool>>, slo_met), (FigurePair, replicas), (FigurePair, requests),
                           (FigurePair, unfinished), (FigurePair, throughput_rps), (FigurePair, mean_us),
                           (FigurePair, p50_us), (FigurePair, p95_us), (FigurePair, p99_us),
                           (FigurePair, max_us), (Added<Pair<Maybe<double>>>, model_error),
                           (Added<Pair<Maybe<double>>>, tail_model_error), (FigurePair, gpu_share),
                           (FigurePair, cpu_cores));
};

// A failure, missed SLO or growing queue on the side `a` or `b`. Its `text` follows the tenant's name.
struct ComparedProblem {
  BOOST_HANA_DEFINE_STRUCT(ComparedProblem, (Text, tenant), (Text, side), (bool, in_both), (Text, text));
};

struct ComparisonDocument {
  static constexpr std::string_view kind = "comparison";
  BOOST_HANA_DEFINE_STRUCT(ComparisonDocument, (Text, headline),
                           (Added<std::vector<ComparedProblem>>, problems), (ComparedResult, a),
                           (ComparedResult, b), (ComparedVerdict, verdict),
                           (std::vector<ComparedTenant>, tenants), (Texts, warnings));
};

ComparisonDocument compare(const ResultDocument& a, const ResultDocument& b, const Pair<Text>& paths);

}  // namespace cotenant::results
