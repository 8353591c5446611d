#pragma once

#include "results/plan.hpp"
#include "results/sizing.hpp"

// The document of `compare` for two sizings or two plans.
namespace cotenant::results {

struct AnswerSideEntry {
  BOOST_HANA_DEFINE_STRUCT(AnswerSideEntry, (Text, path), (Text, name), (Text, text), (Texts, caveats),
                           (bool, checked_on_hardware));
};
struct SettingEntry {
  BOOST_HANA_DEFINE_STRUCT(SettingEntry, (Text, setting), (Text, a), (Text, b));
};
// `of` is the GPU type or the service, where the figure has one.
struct AnswerFigureEntry {
  BOOST_HANA_DEFINE_STRUCT(AnswerFigureEntry, (Text, figure), (Maybe<Text>, of), (Text, label),
                           (Maybe<double>, a), (Maybe<double>, b), (Maybe<double>, difference));
};

struct AnswerComparisonDocument {
  static constexpr std::string_view kind = "answer-comparison";
  BOOST_HANA_DEFINE_STRUCT(AnswerComparisonDocument, (Text, of), (Text, headline), (AnswerSideEntry, a),
                           (AnswerSideEntry, b), (std::vector<SettingEntry>, differing_settings),
                           (std::vector<AnswerFigureEntry>, figures), (Maybe<int>, moves), (Texts, warnings));
};

AnswerComparisonDocument compare(const SizingDocument& a, const SizingDocument& b,
                                 const std::pair<Text, Text>& paths);
AnswerComparisonDocument compare(const PlanDocument& a, const PlanDocument& b,
                                 const std::pair<Text, Text>& paths);

}  // namespace cotenant::results
