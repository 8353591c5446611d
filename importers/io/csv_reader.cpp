#include "importers/io/csv_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/spirit/home/x3.hpp>
#include <cctype>
#include <utility>

#include "importers/io/limits.hpp"

namespace cotenant::importers {
namespace {

// The label of the row that a spreadsheet adds below a table.
bool is_total(std::string_view label) {
  return label == "Total" || label == "TOTAL" || label == "Grand Total";
}

}  // namespace

// RFC 4180, with leeway for files that people edit: blanks around a cell do not count, and a quote closes a
// cell only where that can end.
bool CsvReader::Splitter::add_line(std::string_view line) {
  namespace x3 = boost::spirit::x3;
  const auto separator = x3::lit(separator_);
  const auto blank = (x3::lit(' ') | '\t') - separator;
  const auto closing_quote = '"' >> *blank >> &(separator | x3::eoi);
  const auto keep = [&](const auto& match) {
    cells_[count_ - 1].append(x3::_attr(match).begin(), x3::_attr(match).size());
  };
  const auto quoted_text =
      *(x3::raw[+~x3::char_('"')][keep] | (!closing_quote >> x3::raw['"'][keep] >> -x3::lit('"')));
  const auto plain_text = x3::raw[*~x3::char_(separator_)][keep];
  auto at = line.begin();
  const auto take = [&](const auto& rule) { return x3::parse(at, line.end(), rule); };

  if (in_quotes_) {
    cells_[count_ - 1] += '\n';
  } else {
    count_ = 0;
    if (take(*blank >> x3::eoi)) return true;
  }
  do {
    if (!in_quotes_) {
      begin_cell();
      in_quotes_ = take(*blank >> '"');
    }
    if (in_quotes_) {
      in_quotes_ = !(take(quoted_text) && take(closing_quote));
    } else {
      take(*blank >> plain_text);
      std::string& cell = cells_[count_ - 1];
      while (cell.ends_with(' ') || cell.ends_with('\t')) cell.pop_back();
    }
  } while (take(separator));
  return !in_quotes_;
}

// One cell past the limit shows that a row has too many, and all after it share one place.
void CsvReader::Splitter::begin_cell() {
  count_ = std::min(count_ + 1, import_limits::columns + 2);
  if (count_ > cells_.size()) cells_.emplace_back();
  cells_[count_ - 1].clear();
}

CsvReader::Cells CsvReader::Splitter::cells() const {
  return {cells_.data(), std::min(count_, import_limits::columns + 1)};
}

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
  splitter_ = Splitter(separator_);
}

bool CsvReader::read_row() {
  do {
    if (!lines_.next()) return false;
  } while (lines_.text().empty() || lines_.text().starts_with("# "));
  row_line_ = lines_.number();
  std::size_t length = lines_.text().size();
  while (!splitter_.add_line(lines_.text())) {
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
    const Cells cells = splitter_.cells();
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
  const Cells cells = splitter_.cells();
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

}  // namespace cotenant::importers
