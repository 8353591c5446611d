#pragma once

#include <string>
#include <vector>

#include "importers/traces/split/split_requests.hpp"
#include "importers/traces/trace.hpp"
#include "importers/traces/workload_facts.hpp"
#include "scenario/workload.hpp"

namespace cotenant::importers {

// A workload, with what was decided on the way to it.
struct ImportedWorkload {
  std::string file;
  Workload workload;
  std::vector<TracedTimes> traced;  // One for each of the workload's requests.
  WorkloadFacts facts;
  TracedTenant tenant;
  SplitResult::Method split_by = SplitResult::Method::none;
  std::string range;
  std::size_t requests_found = 0;  // The workload may hold only a sample of them.
  std::size_t requests_dropped = 0;
  bool has_calls = false;
  std::vector<std::string> warnings;
};

// Host times stay as the profiler stretched them.
ImportedWorkload build_workload(const Trace& trace, const TraceSource& source);

}  // namespace cotenant::importers
