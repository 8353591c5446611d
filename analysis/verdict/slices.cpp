#include "analysis/verdict/slices.hpp"

#include <algorithm>
#include <utility>

#include "analysis/stretch.hpp"

namespace cotenant::analysis {

std::optional<ExecutionRecord> Slices::add(const ExecutionRecord& stretch) {
  std::optional<ExecutionRecord>& open = open_[stretch.replica];
  const bool joins = open && stretch.begin <= open->end + kernel_gap_bound && stretch.end >= open->begin;
  if (!joins) return std::exchange(open, stretch);
  if (stretch.end >= open->end) {
    open->end = stretch.end;
    open->last_kernel = stretch.last_kernel;
    open->preempted = stretch.preempted;
  }
  open->ready = std::min(open->ready, stretch.ready);
  open->begin = std::min(open->begin, stretch.begin);
  return std::nullopt;
}

std::vector<ExecutionRecord> Slices::unfinished() const {
  std::vector<ExecutionRecord> slices;
  for (const std::optional<ExecutionRecord>& open : open_) {
    if (open) slices.push_back(*open);
  }
  return slices;
}

}  // namespace cotenant::analysis
