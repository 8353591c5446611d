#pragma once

#include <optional>
#include <span>
#include <vector>

#include "importers/traces/traced_request.hpp"

namespace cotenant::importers {

// A request's events with the time that the host worked for them.
struct TimedRequest {
  std::span<const HostEvent> events;
  // One for each event, up to the end of its call, and one more for the time after the last.
  std::vector<Duration> gaps;
  // One for each event: how long its operation was held on an idle GPU. The host's work in that time is not
  // in the gaps.
  std::vector<Duration> holds;
  // By the trace's own clock, the time from the first gap's end to the request's end, had it run by itself.
  // The two differ where it stood behind other work or the profiler stalled it, which it may have felt or
  // not.
  Duration least{};
  Duration most{};
};

std::vector<TimedRequest> time_requests(const TracedRequests& requests, const HostTimeline& timeline);

// Where requests are not marked, the time before one may be work on it, or a wait for it to arrive. A long
// one is taken for a wait, but for what the solo latency leaves unexplained. Returns the typical wait
// removed, or zero where most requests had none.
Duration remove_idle_time(std::vector<TimedRequest>& requests, std::optional<Duration> solo_latency);

// Replaces a gap or hold far beyond the same one in like requests: the profiler starting, or flushing a
// buffer.
void remove_outliers(std::vector<TimedRequest>& requests);

}  // namespace cotenant::importers
