#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "importers/io/line_reader.hpp"

namespace cotenant::importers {

// The rows of a CSV or TSV file. Titles above the header, empty rows, comments, totals and repeats of the
// header are passed over.
class CsvReader {
 public:
  using Cells = std::span<const std::string>;

  // The header is the first line that `is_header` accepts when split at commas, tabs, semicolons or bars.
  CsvReader(InputFile& file, const std::function<bool(Cells)>& is_header);

  [[nodiscard]] bool has_header() const { return has_header_; }
  // Without a header, the line that looked most like one.
  [[nodiscard]] Cells header() const { return header_; }
  // 0 for a table of one column.
  [[nodiscard]] char separator() const { return separator_; }

  bool next_row();
  [[nodiscard]] std::string_view cell(std::size_t column) const;
  [[nodiscard]] int line() const { return row_line_; }

 private:
  // Is fed line by line, so that rows know their line.
  class Splitter {
   public:
    explicit Splitter(char separator) : separator_(separator) {}

    // False while a quoted cell goes on in the next line.
    bool add_line(std::string_view line);
    [[nodiscard]] Cells cells() const;

   private:
    void begin_cell();

    char separator_;
    std::vector<std::string> cells_;  // Keeps its strings from row to row, for their memory.
    std::size_t count_ = 0;
    bool in_quotes_ = false;
  };

  bool read_row();

  InputFile* file_;
  LineReader lines_;
  int row_line_ = 0;

  Splitter splitter_{','};
  std::vector<std::string> header_;
  bool has_header_ = false;
  char separator_ = 0;
};

// Lower case, with only its letters and digits: "Time Stamp" and "@timestamp" are the same column.
std::string column_key(std::string_view name);

}  // namespace cotenant::importers
