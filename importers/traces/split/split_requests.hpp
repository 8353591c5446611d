#pragma once

#include <string>

#include "importers/traces/traced_request.hpp"
#include "scenario/workload.hpp"

namespace cotenant::importers {

struct SplitResult {
  enum class Method { step, nvtx, sync, kernel_cycle, pauses, none };

  Method method = Method::none;
  std::string range;        // The name of the ranges, for `step` and `nvtx`.
  TracedRequests requests;  // At least one, each with a kernel.
  std::size_t dropped = 0;  // Warm-up, partial, or open together with another.

  [[nodiscard]] bool is_marked() const { return method == Method::step || method == Method::nvtx; }
};

// The timeline must hold a kernel.
SplitResult split_requests(const Trace& trace, TracedTenant tenant, const HostTimeline& timeline,
                           const TraceSource& source);

}  // namespace cotenant::importers
