#pragma once

#include <optional>

#include "importers/traces/traced_request.hpp"

// A model's layers repeat just as its requests do. This tells which of them a trace was divided into.
namespace cotenant::importers {

// The host does not pause this long between two launches of one request.
inline constexpr Duration long_pause = 5ms;
// A shorter pause of the GPU is no sign that the host waited for it.
inline constexpr Duration marked_pause = 150us;

enum class Pieces {
  requests,
  phases,  // Of one request: they do not resemble each other.
  layers,  // Of one request: they repeat, but nothing ends one, and other kernels lead into them or out.
  unclear,
};

// What these parts of the timeline are. They are in order, and each holds a kernel.
Pieces judge_pieces(const TracedRequests& pieces, const HostTimeline& timeline);

// The same, where the user's figure may settle what the trace leaves open, or contradict it.
Pieces judge_pieces(const TracedRequests& pieces, const HostTimeline& timeline,
                    std::optional<Duration> solo_latency);

}  // namespace cotenant::importers
