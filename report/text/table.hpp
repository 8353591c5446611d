#pragma once

#include <string>
#include <vector>

#include "report/text/console.hpp"

namespace cotenant::report {

enum class Align { left, right };

struct Column {
  std::string heading;
  Align align = Align::right;
};

struct Cell {
  Cell(std::string words, Tone shade = Tone::plain) : text(std::move(words)), tone(shade) {}
  Cell(const char* words, Tone shade = Tone::plain) : text(words), tone(shade) {}

  std::string text;
  Tone tone;
};

// Aligned columns for a terminal. Cells may hold users' text. Without any heading there is no heading line.
class Table {
 public:
  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  // A short row leaves its last columns empty.
  void add_row(std::vector<Cell> cells) { rows_.push_back(std::move(cells)); }

  // Each line is indented by two spaces and ends with a newline.
  [[nodiscard]] std::string render(Palette palette = {}) const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace cotenant::report
