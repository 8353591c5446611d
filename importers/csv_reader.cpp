#include "importers/csv_reader.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "importers/limits.hpp"

namespace cotenant {
namespace {

// The label of the row that a spreadsheet adds below a table.
bool is_total(std::string_view label) {
  return label == "Total" || label == "TOTAL" || label == "Grand Total";
}

}  // namespace

// libcsv, fed line by line so that rows know their line.
class CsvReader::Splitter {
 public:
  explicit Splitter(char separator) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, 65'536);
  }
  ~Splitter() { csv_free(&parser_); }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;

  // False while a quoted cell goes on in the next line.
  bool add_line(std::string_view line) {
    if (complete_) count_ = 0;
    complete_ = false;
    for (const std::string_view text : {line, std::string_view("\n")}) {
      if (csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this) != text.size())
        throw std::bad_alloc();
    }
    return complete_;
  }

  [[nodiscard]] Cells cells() const { return {cells_.data(), count_}; }

 private:
  static void on_cell(void* text, std::size_t size, void* splitter) {
    auto& self = *static_cast<Splitter*>(splitter);
    if (self.count_ > import_limits::columns) return;
    if (self.count_ == self.cells_.size()) self.cells_.emplace_back();
    self.cells_[self.count_++].assign(size == 0 ? "" : static_cast<const char*>(text), size);
  }
  static void on_row(int /*terminator*/, void* splitter) {
    static_cast<Splitter*>(splitter)->complete_ = true;
  }

  csv_parser parser_{};
  std::vector<std::string> cells_;  // Keeps its strings from row to row, for their memory.
  std::size_t count_ = 0;
  bool complete_ = true;
};

CsvReader::CsvReader(InputFile& file, const std::function<bool(Cells)>& is_header)
    : file_(&file), lines_(file) {
  for (std::size_t tried = 0; tried <= import_limits::lines_above_header && !has_header_ && lines_.next();
       ++tried) {
    for (const char separator : {',', '\t', ';', '|'}) {
      Splitter splitter(separator);
      if (!splitter.add_line(lines_.text())) continue;
      const Cells cells = splitter.cells();
      const bool fits = is_header(cells);
      // A header beats a line that is none, and then more cells beat fewer.
      if (std::pair(fits, cells.size()) <= std::pair(has_header_, header_.size())) continue;
      has_header_ = fits;
      header_.assign(cells.begin(), cells.end());
      separator_ = cells.size() > 1 ? separator : '\0';
      row_line_ = lines_.number();
    }
  }
  if (header_.size() > import_limits::columns) {
    file.refuse(fmt::format("has more columns than the limit of {}", import_limits::columns), row_line_);
  }
  splitter_ = std::make_unique<Splitter>(separator_);
}

CsvReader::~CsvReader() = default;

bool CsvReader::read_row() {
  do {
    if (!lines_.next()) return false;
  } while (lines_.text().empty() || lines_.text().starts_with("# "));
  row_line_ = lines_.number();
  std::size_t length = lines_.text().size();
  while (!splitter_->add_line(lines_.text())) {
    if (!lines_.next())
      file_->refuse("a quote opens here and never closes; is the file truncated?", row_line_);
    length += lines_.text().size() + 1;
    check_row_length(*file_, length, row_line_);
  }
  return true;
}

bool CsvReader::next_row() {
  const auto is_empty = [](const std::string& cell) { return cell.empty(); };
  while (read_row()) {
    const Cells cells = splitter_->cells();
    if (std::ranges::all_of(cells, is_empty) || std::ranges::equal(cells, header_)) continue;
    if (is_total(cells.front())) continue;
    if (cells.size() > header_.size() && !std::ranges::all_of(cells.subspan(header_.size()), is_empty)) {
      file_->refuse(
          fmt::format("the row has {} cells and the header {}; put a cell that holds the separator in "
                      "double quotes",
                      cells.size(), header_.size()),
          row_line_);
    }
    if (!lines_.is_whole() && cells.size() < header_.size() && !header_.back().empty()) {
      file_->refuse(
          "the file is truncated: it ends in the middle of this row; remove the row, or copy it again",
          row_line_);
    }
    return true;
  }
  return false;
}

std::string_view CsvReader::cell(std::size_t column) const {
  const Cells cells = splitter_->cells();
  return column < cells.size() ? cells[column] : std::string_view();
}

std::string column_key(std::string_view name) {
  std::string key;
  for (const unsigned char letter : name) {
    // Bytes past ASCII are letters of other alphabets.
    if (std::isalnum(letter) != 0 || letter > 127) key += static_cast<char>(std::tolower(letter));
  }
  for (const std::string_view micro : {"µ", "μ"}) {
    if (const auto at = key.find(micro); at != std::string::npos) key.replace(at, micro.size(), "u");
  }
  if (const auto at = key.find("\u00A0"); at != std::string::npos) key.erase(at, 2);
  return key;
}

}  // namespace cotenant
