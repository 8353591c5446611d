#include <fmt/core.h>

#include "report/text/table.hpp"
#include "report/text/terminal.hpp"

namespace cotenant::report {

std::string comparison_text(const results::AnswerComparisonDocument& comparison, Palette palette) {
  Table table({{"", Align::left}, {comparison.a.path}, {comparison.b.path}, {"difference"}});
  for (const results::SettingEntry& row : comparison.differing_settings)
    table.add_row({row.setting, row.a, row.b, ""});
  const auto number = [](std::optional<double> value) { return value ? results::money_text(*value) : "-"; };
  for (const results::AnswerFigureEntry& row : comparison.figures) {
    table.add_row(
        {row.label, number(row.a), number(row.b), (row.difference > 0 ? "+" : "") + number(row.difference)});
  }
  std::string text =
      fmt::format("{}\n\n{}", palette.paint(Tone::strong, comparison.headline), table.render(palette));
  for (const results::AnswerSideEntry* side : {&comparison.a, &comparison.b})
    text += fmt::format("\n{}\n", palette.paint(Tone::plain, fmt::format("{}: {}", side->path, side->text)));
  return text;
}

}  // namespace cotenant::report
