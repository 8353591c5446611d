#pragma once

#include <vector>

#include "importers/traces/trace.hpp"

namespace cotenant::importers {

// A clock that stands still while the host is blocked.
class WorkingClock {
 public:
  WorkingClock() = default;
  // In any order; they may overlap.
  explicit WorkingClock(std::vector<Interval> blocked);

  // Never negative.
  [[nodiscard]] Duration worked(Duration from, Duration to) const;

 private:
  [[nodiscard]] Duration blocked_before(Duration time) const;

  std::vector<Interval> blocked_;
  std::vector<Duration> blocked_through_;  // Running totals.
};

// One process on one device: the part of a trace that is one tenant.
struct TracedTenant {
  int device = 0;
  ProcessId process = unnamed_process;

  auto operator<=>(const TracedTenant&) const = default;
  [[nodiscard]] bool may_be(ProcessId other) const {
    return process == other || process == unnamed_process || other == unnamed_process;
  }
};

// The host submits an operation, waits, or orders streams. Points into the trace.
struct HostEvent {
  Interval call;
  const Operation* operation = nullptr;
  const WaitDetail* detail = nullptr;
  // The operation's time, less any overlap with the one before it in its stream.
  Duration gpu_time{};
  // For how long the GPU stood idle right before the operation, although the host had submitted it.
  Duration held{};
  Correlation correlation = uncorrelated;
  Call::Kind kind = Call::Kind::submit;
  bool blocks = false;    // A sync, or a copy that the host waited for.
  bool in_graph = false;  // Submitted by one call together with others.
  // What held it is no part of its request: another process, or work from before the trace began.
  bool held_by_others = false;

  [[nodiscard]] bool is_kernel() const {
    return operation != nullptr && operation->kind == Operation::Kind::kernel;
  }
  [[nodiscard]] bool is_download() const {
    return operation != nullptr && operation->direction == CopyDirection::to_host;
  }
};

struct HostTimeline {
  // Of all threads, in the order in which their calls returned.
  std::vector<HostEvent> events;
  WorkingClock clock;
  // False where the trace shows only the GPU's side, and the calls' times are estimates.
  bool has_calls = false;
  bool shows_waits = false;  // Where this is false, a pause is the only sign of one.
  // The end of the operations that were launched before the profiler started, and are left out.
  Duration inherited_until = Duration::min();
};

// About what a launch costs the host, where the trace cannot tell.
inline constexpr Duration usual_launch = 5us;

// Another process used the tenant's GPU during the trace.
bool shares_device(const Trace& trace, TracedTenant tenant);

// The tenant must have an operation in the trace.
HostTimeline host_timeline_of(const Trace& trace, TracedTenant tenant);

}  // namespace cotenant::importers
