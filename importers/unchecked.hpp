#pragma once

#include <string>
#include <vector>

#include "importers/host_gaps.hpp"

namespace cotenant {

// For `Workload::unchecked`: what sets this trace apart from those whose predictions were compared with a
// GPU.
std::string why_unchecked(const Trace& trace, TracedTenant tenant, const std::vector<TimedRequest>& requests,
                          bool may_be_a_fragment);

}  // namespace cotenant
