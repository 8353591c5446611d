#pragma once

#include "importers/traces/split/split_requests.hpp"

namespace cotenant::importers {

// Leaves at least one request.
void drop_warm_up_and_partial(SplitResult& split);

// Leaves out the bursts at either end that do next to no work, and lie further from the rest than that is
// long. Returns how many.
std::size_t drop_strays(TracedRequests& bursts);

}  // namespace cotenant::importers
