#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "importers/traces/traced_request.hpp"

namespace cotenant::importers {

// Ranges whose names differ only in a closing number, as "ProfilerStep#4" and "ProfilerStep#5" do.
struct RangeFamily {
  std::string name;
  TracedRequests requests;      // The ranges with a kernel in them and no other of the family beside them.
  std::size_t overlapping = 0;  // Those that were open together with another.
  std::size_t operations = 0;   // In all of `requests`.
};

// The ranges with this name, or with this name and a number.
RangeFamily ranges_named(std::string_view name, const Trace& trace, TracedTenant tenant,
                         const HostTimeline& timeline);

// The families that hold the most operations first, and of equals the outermost.
std::vector<RangeFamily> likely_request_ranges(const Trace& trace, TracedTenant tenant,
                                               const HostTimeline& timeline);

}  // namespace cotenant::importers
