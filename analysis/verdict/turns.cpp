#include "analysis/verdict/turns.hpp"

namespace cotenant::analysis {
namespace {

// Until somebody waits, a context's slice may begin anew. A turn is therefore longer than the slice by at
// most the part of it in which nobody waited, and it counts only if that part is below this.
constexpr double most_unawaited_share = 0.1;

std::optional<Duration> median_of(const Distribution& values) {
  if (values.empty()) return std::nullopt;
  return values.quantile(0.5);
}

}  // namespace

void Turns::add(std::size_t partition, const Stretch& stretch, const Occupancy::Entry& entry) {
  if (entry.waited) ++counts_.waits;
  if (!entry.vacant) return;
  const Occupancy::Departure& last = entry.last;
  Instant& turn_began = turn_began_[partition];
  if (last.replica == stretch.replica || counts_.shared_context) {
    if (last.preempted) ++counts_.interruptions;
    const bool was_idle = !last.preempted && stretch.ready - last.time > launch_latency_bound;
    if (!was_idle) return;
  } else if (last.replica != Occupancy::nobody) {
    add_change(turn_began, stretch, last);
  }
  turn_began = stretch.begin;
}

void Turns::add_change(Instant turn_began, const Stretch& successor, const Occupancy::Departure& last) {
  ++counts_.context_changes;
  const Duration gap = successor.begin - last.time;
  if (!last.preempted) {
    if (successor.ready <= last.time) idle_switches_.add(gap);
    return;
  }
  ++counts_.mid_kernel_changes;
  mid_kernel_switches_.add(gap);
  if (successor.ready <= turn_began) {
    awaited_from_start_.add(last.time - turn_began);
  } else if (successor.ready - turn_began < scaled(last.time - turn_began, most_unawaited_share)) {
    awaited_almost_from_start_.add(last.time - turn_began);
  }
}

Verdict Turns::verdict(const Occupancy& card) const {
  Verdict verdict = counts_;
  verdict.busy = card.busy();
  verdict.overlap = card.overlap();
  // Between contexts a little overlap is the clocks' error. In a shared one it shows that a wait was for room
  // only.
  const bool concurrent =
      verdict.overlap > (verdict.shared_context && verdict.waits > 0 ? 0ns : verdict.busy / 100);
  const bool sliced = 100 * verdict.mid_kernel_changes > verdict.context_changes;
  verdict.execution = concurrent          ? Execution::concurrent
                      : sliced            ? Execution::time_sliced
                      : verdict.waits > 0 ? Execution::kernel_exclusive
                                          : Execution::uncontended;
  if (sliced) {
    const Distribution& slices =
        awaited_from_start_.empty() ? awaited_almost_from_start_ : awaited_from_start_;
    verdict.full_slices = slices.count();
    verdict.slice = median_of(slices);
    verdict.context_switch = median_of(mid_kernel_switches_);
  } else if (!concurrent) {
    verdict.context_switch = median_of(idle_switches_);
  }
  return verdict;
}

std::string_view to_string(Execution execution) {
  switch (execution) {
    case Execution::concurrent:
      return "concurrent";
    case Execution::time_sliced:
      return "time-sliced";
    case Execution::kernel_exclusive:
      return "kernel-exclusive";
    case Execution::unknown:
      return "unknown";
    case Execution::uncontended:
      break;
  }
  return "uncontended";
}

}  // namespace cotenant::analysis
