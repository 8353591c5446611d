#pragma once

#include <array>
#include <map>
#include <vector>

#include "timeline/records.hpp"

namespace cotenant::analysis {

// How two sets of kernels ran at the same instant. A kernel's start and end alone cannot tell: between them
// its context may be switched out, so it counts only while its replica executes.
class CoRunning {
 public:
  void add(const KernelRecord& kernel, bool in_first, bool in_second);
  void add(const ExecutionRecord& execution);
  void settle(Instant time);

  // These cover what has settled. A kernel in both sets does not run beside itself.
  [[nodiscard]] Duration together() const { return together_; }
  [[nodiscard]] int most_of_first() const { return most_of_first_; }
  // Too much was unsettled at once to be kept, and the figures mean nothing.
  [[nodiscard]] bool overflowed() const { return overflowed_; }

 private:
  enum Kind : std::uint8_t { first, second, either, executing, kinds };
  using Counts = std::array<int, kinds>;

  struct Edge {
    Instant time;
    ReplicaIndex replica = 0;
    Kind kind = first;
    std::int8_t change = 0;
  };

  void add_edges(ReplicaIndex replica, Kind kind, Instant begin, Instant end);
  void apply(const Edge& edge);

  std::vector<Edge> edges_;  // A heap, the earliest on top.
  std::map<ReplicaIndex, Counts> begun_;
  Counts running_{};
  Instant now_;
  Duration together_{};
  int most_of_first_ = 0;
  bool overflowed_ = false;
};

}  // namespace cotenant::analysis
