#include "analysis/verdict/co_running.hpp"

#include <algorithm>

namespace cotenant::analysis {
namespace {

// 64 MiB.
constexpr std::size_t most_unsettled_edges = std::size_t{1} << 22;

}  // namespace

void CoRunning::add(const KernelRecord& kernel, bool in_first, bool in_second) {
  if (in_first) add_edges(kernel.replica, first, kernel.begin, kernel.end);
  if (in_second) add_edges(kernel.replica, second, kernel.begin, kernel.end);
  if (in_first || in_second) add_edges(kernel.replica, either, kernel.begin, kernel.end);
}

void CoRunning::add(const ExecutionRecord& execution) {
  add_edges(execution.replica, executing, execution.begin, execution.end);
}

void CoRunning::add_edges(ReplicaIndex replica, Kind kind, Instant begin, Instant end) {
  overflowed_ = overflowed_ || edges_.size() >= most_unsettled_edges;
  if (overflowed_) return;
  for (const Edge& edge : {Edge{begin, replica, kind, +1}, Edge{end, replica, kind, -1}}) {
    edges_.push_back(edge);
    std::ranges::push_heap(edges_, std::greater{}, &Edge::time);
  }
}

void CoRunning::settle(Instant time) {
  while (!edges_.empty() && edges_.front().time < time) {
    std::ranges::pop_heap(edges_, std::greater{}, &Edge::time);
    apply(edges_.back());
    edges_.pop_back();
  }
}

void CoRunning::apply(const Edge& edge) {
  // Only a state that lasted counts, so the order of edges at one instant does not matter.
  if (edge.time > now_) {
    most_of_first_ = std::max(most_of_first_, running_[first]);
    if (running_[first] > 0 && running_[second] > 0 && running_[either] > 1) together_ += edge.time - now_;
  }
  now_ = edge.time;

  Counts& begun = begun_[edge.replica];
  const auto count_in = [&](int sign) {
    for (const Kind kind : {first, second, either})
      running_[kind] += begun[executing] > 0 ? sign * begun[kind] : 0;
  };
  count_in(-1);
  begun[edge.kind] += edge.change;
  count_in(+1);
}

}  // namespace cotenant::analysis
