#pragma once

#include "importers/traces/traced_request.hpp"

// Ways to divide a trace that does not mark its requests. What they find may be a model's layers.
namespace cotenant::importers {

// At the host's waits for the GPU; where the stretches between them repeat in a cycle, a cycle is a request.
TracedRequests split_at_syncs(const HostTimeline& timeline);

// By the cycle in which kernels repeat. Empty where there is none.
TracedRequests split_by_kernel_cycle(const HostTimeline& timeline);

// Where the GPU stood idle for long.
TracedRequests split_at_long_pauses(const HostTimeline& timeline);

// The same, but at shorter pauses too where that leaves equal parts.
TracedRequests split_at_pauses(const HostTimeline& timeline);

}  // namespace cotenant::importers
