#pragma once

#include <algorithm>
#include <boost/icl/interval_set.hpp>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

namespace cotenant::report {

// In nanoseconds from the start of the run.
struct Span {
  std::int64_t from = 0;
  std::int64_t to = 0;
};
using Spans = std::vector<Span>;

// The rows of a table that lie in wanted spans, in bounded memory. A span is known to be wanted only once it
// has passed, so the latest rows are kept as well. A row has its begin, its length and its wait in columns 0,
// 1 and 3.
template <typename Row>
class Excerpts {
 public:
  Excerpts(std::size_t most_rows, std::function<Spans()> wanted)
      : most_rows_(most_rows), wanted_(std::move(wanted)) {}

  void add(const Row& row) {
    rows_.push_back(row);
    if (rows_.size() < 2 * most_rows_) return;
    const auto oldest_kept = rows_.end() - static_cast<std::ptrdiff_t>(most_rows_ / 2);
    std::ranges::nth_element(rows_, oldest_kept, {}, end_of);
    thin_out(end_of(*oldest_kept));
  }

  // Call once, after the last row.
  const std::vector<Row>& finish() {
    thin_out(endless);
    return rows_;
  }

  // Where no row is missing.
  [[nodiscard]] Spans whole() const {
    Spans spans;
    for (const auto& span : whole_) spans.push_back({span.lower(), span.upper()});
    return spans;
  }

 private:
  using Interval = boost::icl::right_open_interval<std::int64_t>;
  using Times = boost::icl::interval_set<std::int64_t, std::less, Interval>;
  static constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max();

  static std::int64_t end_of(const Row& row) { return row[0] + row[1]; }

  // Where the wanted spans hold too many rows, the longest lose their beginnings.
  void thin_out(std::int64_t recent) {
    const Spans wanted = wanted_();
    std::int64_t longest = 0;
    for (const auto& [from, to] : wanted) longest = std::max(longest, to - from);
    for (;; longest /= 2) {
      Times times;
      for (const auto& [from, to] : wanted) times += Interval(std::max(from, to - longest), to);
      std::size_t old_rows = 0;
      std::erase_if(rows_, [&](const Row& row) {
        if (end_of(row) > recent) return false;
        const bool is_wanted = boost::icl::intersects(times, Interval(row[0] - row[3], end_of(row) + 1));
        old_rows += is_wanted ? 1 : 0;
        return !is_wanted;
      });
      whole_ &= times + Interval(recent, endless);
      if (old_rows <= most_rows_) return;
    }
  }

  std::size_t most_rows_;
  std::function<Spans()> wanted_;
  std::vector<Row> rows_;
  Times whole_{Interval(0, endless)};
};

}  // namespace cotenant::report
