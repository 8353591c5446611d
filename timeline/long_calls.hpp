#pragma once

#include "timeline/sink.hpp"

namespace cotenant {

// The call is meant to return at once, and did not.
constexpr bool blocked_for_long(const CallRecord& call) {
  const bool waits_by_design =
      call.call == HostCall::sync || call.call == HostCall::query || call.call == HostCall::pause;
  return !waits_by_design && call.end - call.begin >= long_call;
}

// The level from which a sink wants the call.
constexpr Detail detail_of(const CallRecord& call) {
  return blocked_for_long(call) ? Detail::execution : Detail::calls;
}

}  // namespace cotenant
