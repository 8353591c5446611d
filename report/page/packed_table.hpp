#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "base/time.hpp"
#include "report/page/excerpts.hpp"

namespace cotenant::report {

// Appends a zigzag varint, as in Protocol Buffers.
void append_varint(std::string& bytes, std::int64_t number);

// In zlib's format, which a browser's DecompressionStream reads, and then in base64.
std::string deflated_base64(const std::string& bytes);

// Rows of integers, up to a limit. The first column is a time in nanoseconds.
template <std::size_t Columns>
class PackedTable {
 public:
  using Row = std::array<std::int64_t, Columns>;
  using Names = std::array<const char*, Columns>;

  PackedTable(const Names& columns, std::size_t most_rows) : columns_(columns), most_rows_(most_rows) {}

  // Past its limit, the table then keeps up to `most_rows` more, of the spans that are wanted in the end.
  void keep_excerpts(std::size_t most_rows, std::function<Spans()> wanted) {
    excerpts_.emplace(most_rows, std::move(wanted));
  }

  void add(const Row& row) {
    if (rows_.size() < most_rows_) return rows_.push_back(row);
    cut_at_ = std::min(cut_at_.value_or(never), Instant(Duration(row[0])));
    if (excerpts_) excerpts_->add(row);
  }

  // Call once, after the last row. Returns the spans in which the table is whole in spite of its cut.
  Spans take_in_excerpts() {
    if (!excerpts_ || !cut_at_) return {};
    std::ranges::copy(excerpts_->finish(), std::back_inserter(rows_));
    return excerpts_->whole();
  }

  [[nodiscard]] const Names& columns() const { return columns_; }
  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  // The time of the earliest row that was left out.
  [[nodiscard]] std::optional<Instant> cut_at() const { return cut_at_; }

  // Column by column in the order of time, the times as differences: like values side by side compress well.
  [[nodiscard]] std::string pack() {
    std::ranges::stable_sort(rows_, {}, [](const Row& row) { return row[0]; });
    std::string bytes;
    std::int64_t last = 0;
    for (const Row& row : rows_) {
      append_varint(bytes, row[0] - last);
      last = row[0];
    }
    for (std::size_t column = 1; column < Columns; ++column) {
      for (const Row& row : rows_) append_varint(bytes, row[column]);
    }
    return deflated_base64(bytes);
  }

 private:
  Names columns_;
  std::size_t most_rows_;
  std::deque<Row> rows_;
  std::optional<Instant> cut_at_;
  std::optional<Excerpts<Row>> excerpts_;
};

}  // namespace cotenant::report
