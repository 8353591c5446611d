#pragma once

#include <string>
#include <vector>

#include "importers/traces/build_workload.hpp"

// What `inspect` prints of a trace.
namespace cotenant::cli {

struct InspectedTrace {
  TraceSource source;
  std::string format;
  std::vector<importers::DeviceFacts> devices;
  importers::ImportedWorkload imported;
  importers::GpuUse use;
  Duration simulated_latency{};
};

std::string text_of(const InspectedTrace& trace);
std::string json_of(const InspectedTrace& trace);

}  // namespace cotenant::cli
