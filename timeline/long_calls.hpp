#pragma once

#include "timeline/records.hpp"

namespace cotenant {

// The call is meant to return at once, and did not.
constexpr bool blocked_for_long(const CallRecord& call) {
  const bool waits_by_design =
      call.call == HostCall::sync || call.call == HostCall::query || call.call == HostCall::pause;
  return !waits_by_design && call.end - call.begin >= long_call;
}

}  // namespace cotenant
