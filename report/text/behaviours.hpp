#pragma once

#include <string>
#include <vector>

#include "analysis/summary.hpp"
#include "report/text/console.hpp"

// The result of playing a folder of scenarios: a line for each.
namespace cotenant::report {

inline constexpr std::string_view behaviours_kind = "behaviours";

struct Behaviour {
  enum class Finding { holds, differs, not_testable };

  std::string file;  // Within the folder.
  std::string name;
  Finding finding = Finding::not_testable;
  std::string reason;
  std::optional<Origin> origin;  // None unless it was played.
  std::vector<analysis::ExpectationOutcome> expectations;
  std::vector<std::string> warnings;
};

// It holds if a run of that file alone would exit 0.
Behaviour behaviour_from(std::string file, const analysis::Summary& summary);

// The file's name is padded to `file_width`.
std::string behaviour_line(const Behaviour& behaviour, std::size_t file_width, Palette palette);
std::string behaviours_footer(const std::vector<Behaviour>& behaviours, bool interrupted, Palette palette);

std::string behaviours_document(const std::vector<Behaviour>& behaviours, Source source, bool interrupted);

}  // namespace cotenant::report
