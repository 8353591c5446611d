#include "report/text/behaviours.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/printable.hpp"
#include "results/document.hpp"
#include "results/sentences.hpp"

namespace cotenant::report {
namespace {

using Finding = Behaviour::Finding;

std::string why_it_differs(const analysis::Summary& summary) {
  for (const analysis::ReplicaSummary& replica : summary.replicas) {
    if (!is_failure(replica.status) ||
        analysis::failed_as_expected(summary, summary.tenants[replica.id.tenant]))
      continue;
    return fmt::format("{} failed: {}", replica.label,
                       replica.cause.empty() ? to_string(replica.status) : replica.cause);
  }
  const auto missed = analysis::ExpectationOutcome::State::missed;
  const auto first = std::ranges::find(summary.expectations, missed, &analysis::ExpectationOutcome::state);
  if (first == summary.expectations.end()) return results::headline(summary);
  const std::int64_t others = analysis::count_expectations(summary, missed) - 1;
  return fmt::format("line {}, {}{}", first->line, results::expectation_sentence(*first),
                     others > 0 ? fmt::format(" (and {} more)", others) : "");
}

std::int64_t count_findings(const std::vector<Behaviour>& behaviours, Finding finding) {
  return std::ranges::count(behaviours, finding, &Behaviour::finding);
}

Json behaviour_json(const Behaviour& behaviour) {
  constexpr std::array findings{"holds", "differs", "not-testable"};
  const std::optional<Origin>& origin = behaviour.origin;
  return {{"file", behaviour.file},
          {"name", behaviour.name},
          {"outcome", findings.at(static_cast<std::size_t>(behaviour.finding))},
          {"reason", results::text_or_null(behaviour.reason)},
          {"gpu", origin ? Json(origin->gpu) : Json()},
          {"checked_on_hardware",
           origin && origin->source == Source::simulated ? Json(origin->checked_on_hardware) : Json()},
          {"expectations",
           results::json_of(results::entries_of(behaviour.expectations, results::expectation_entry))},
          {"warnings", behaviour.warnings}};
}

}  // namespace

Behaviour behaviour_from(std::string file, const analysis::Summary& summary) {
  const bool holds = analysis::exit_code_of(summary) == ExitCode::ok;
  return {.file = std::move(file),
          .name = summary.scenario,
          .finding = holds ? Finding::holds : Finding::differs,
          .reason = holds ? "" : why_it_differs(summary),
          .origin = summary.origin,
          .expectations = summary.expectations,
          .warnings = summary.warnings};
}

std::string behaviour_line(const Behaviour& behaviour, std::size_t file_width, Palette palette) {
  constexpr std::array words{"holds", "DIFFERS", "not testable"};
  constexpr std::array tones{Tone::good, Tone::bad, Tone::faint};
  const auto finding = static_cast<std::size_t>(behaviour.finding);
  const std::string where =
      behaviour.origin
          ? fmt::format(" ({}, {})", results::source_word(behaviour.origin->source), behaviour.origin->gpu)
          : "";
  return fmt::format("{}  {:<{}}  {}{}\n",
                     palette.paint(tones.at(finding), fmt::format("{:<12}", words.at(finding))),
                     printable(behaviour.file), file_width,
                     printable(behaviour.reason.empty() ? behaviour.name : behaviour.reason),
                     palette.paint(Tone::faint, where));
}

std::string behaviours_footer(const std::vector<Behaviour>& behaviours, bool interrupted, Palette palette) {
  std::set<std::string> sources;
  for (const Behaviour& behaviour : behaviours) {
    if (behaviour.origin) sources.insert(results::source_sentence(*behaviour.origin));
  }
  std::string text = "\n";
  for (const std::string& source : sources) text += printable(source) + "\n";
  const std::int64_t differing = count_findings(behaviours, Finding::differs);
  const std::string counts =
      fmt::format("{}Holds: {}. Differs: {}. Not testable on this device: {}.",
                  interrupted ? "Interrupted. " : "", count_findings(behaviours, Finding::holds), differing,
                  count_findings(behaviours, Finding::not_testable));
  return text + palette.paint(differing > 0 ? Tone::bad : Tone::strong, counts) + "\n";
}

std::string behaviours_document(const std::vector<Behaviour>& behaviours, Source source, bool interrupted) {
  Json document = results::new_document(behaviours_kind);
  document["source"] = results::source_word(source);
  document["interrupted"] = interrupted;
  document["holds"] = count_findings(behaviours, Finding::holds);
  document["differs"] = count_findings(behaviours, Finding::differs);
  document["not_testable"] = count_findings(behaviours, Finding::not_testable);
  document["behaviours"] = Json::array();
  for (const Behaviour& behaviour : behaviours) document["behaviours"].push_back(behaviour_json(behaviour));
  return results::document_text(document);
}

}  // namespace cotenant::report
