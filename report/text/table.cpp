#include "report/text/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/printable.hpp"

namespace cotenant::report {
namespace {

// fmt knows how wide characters are, but tells only by how much it pads.
std::size_t width_of(const Cell& cell) {
  const std::string text = printable(cell.text);
  return 2 * text.size() - fmt::formatted_size("{:<{}}", text, text.size());
}

}  // namespace

std::string Table::render(Palette palette) const {
  std::vector<std::vector<Cell>> rows = rows_;
  if (std::ranges::any_of(columns_, [](const Column& column) { return !column.heading.empty(); })) {
    std::vector<Cell>& headings = *rows.emplace(rows.begin());
    for (const Column& column : columns_) headings.emplace_back(column.heading, Tone::faint);
  }

  std::vector<std::size_t> widths(columns_.size());
  for (const std::vector<Cell>& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at)
      widths.at(at) = std::max(widths.at(at), width_of(row[at]));
  }

  std::string text;
  for (const std::vector<Cell>& row : rows) {
    std::string line;
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::string padding(widths[at] - width_of(row[at]), ' ');
      const std::string painted = palette.paint(row[at].tone, row[at].text);
      line += "  " + (columns_[at].align == Align::left ? painted + padding : padding + painted);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

}  // namespace cotenant::report
