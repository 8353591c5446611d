#pragma once

#include <vector>

#include "importers/traces/host_gaps.hpp"
#include "scenario/workload.hpp"

namespace cotenant::importers {

// The requests as steps, with their streams and events. The busiest stream becomes the NULL stream.
Workload workload_of(const std::vector<TimedRequest>& requests, const Trace& trace, TracedTenant tenant);

}  // namespace cotenant::importers
