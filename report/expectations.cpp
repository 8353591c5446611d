#include "report/expectations.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/readable.hpp"
#include "report/table.hpp"

namespace cotenant {
namespace {

using Met = ExpectationOutcome::State;

Cell expectation_cell(Met state) {
  if (state == Met::skipped) return {"skipped", Tone::faint};
  return state == Met::met ? Cell{"met", Tone::good} : Cell{"MISSED", Tone::bad};
}

}  // namespace

std::string expectation_sentence(const ExpectationOutcome& outcome) {
  return fmt::format("{}: expected {}; {}: {}", outcome.subject, outcome.expected,
                     outcome.state == Met::skipped ? "skipped" : "observed", outcome.observed);
}

std::string expectations_headline(const Summary& summary) {
  if (summary.expectations.empty()) return "";
  const std::int64_t missed = count_expectations(summary, Met::missed);
  const std::int64_t tested = missed + count_expectations(summary, Met::met);
  if (tested == 0) return "No expectation applies to this GPU.";
  if (missed > 0) return fmt::format("{} of {} missed.", missed, counted(tested, "expectation"));
  return tested == std::ssize(summary.expectations) ? "Every expectation is met."
                                                    : "Every expectation for this GPU is met.";
}

std::string expectations_table(const Summary& summary, Palette palette) {
  if (summary.expectations.empty()) return "";
  Table table({{"line"},
               {"outcome", Align::left},
               {"subject", Align::left},
               {"expected", Align::left},
               {"observed", Align::left}});
  for (const ExpectationOutcome& outcome : summary.expectations) {
    table.add_row({std::to_string(outcome.line), expectation_cell(outcome.state), outcome.subject,
                   outcome.expected, outcome.observed});
  }
  return palette.paint(Tone::strong, "Expectations") + "\n" + table.render(palette);
}

Json expectations_json(const std::vector<ExpectationOutcome>& outcomes) {
  constexpr std::array words{"met", "missed", "skipped"};
  Json list = Json::array();
  for (const ExpectationOutcome& outcome : outcomes) {
    const bool skipped = outcome.state == Met::skipped;
    list.push_back({{"outcome", words.at(static_cast<std::size_t>(outcome.state))},
                    {"met", skipped ? Json() : Json(outcome.state == Met::met)},
                    {"line", outcome.line},
                    {"subject", outcome.subject},
                    {"expected", outcome.expected},
                    {"observed", skipped ? Json() : Json(outcome.observed)},
                    {"text", expectation_sentence(outcome)}});
  }
  return list;
}

}  // namespace cotenant
