#pragma once

#include <cstddef>

#include "timeline/records.hpp"

namespace cotenant::analysis {

// Queued kernels follow each other within this (1.7 µs on an H100). The simulator merges such kernels into
// one stretch, so the gap counts as running.
inline constexpr Duration kernel_gap_bound = 4us;

// A launch takes up to this long to reach a free GPU (5 µs on an H100). That is no wait and no switch.
inline constexpr Duration launch_latency_bound = 20us;

// An ExecutionRecord or a CopyRecord, as the analyses keep it.
struct Stretch {
  Instant ready;
  Instant begin;
  Instant end;
  Duration crowded_out{};
  ReplicaIndex replica = 0;
  InstanceIndex instance = 0;
  NameId kernel = NameId::none;
  bool preempted = false;
  bool is_copy = false;
  CopyDirection direction = CopyDirection::to_device;
};

}  // namespace cotenant::analysis
