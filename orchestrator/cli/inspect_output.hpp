#pragma once

#include <string>
#include <vector>

#include "importers/build_workload.hpp"

// What `inspect` prints of a trace.
namespace cotenant::cli {

struct InspectedTrace {
  TraceSource source;
  std::string format;
  std::vector<DeviceFacts> devices;
  ImportedWorkload imported;
  GpuUse use;
  Duration simulated_latency{};
};

std::string text_of(const InspectedTrace& trace);
std::string json_of(const InspectedTrace& trace);

}  // namespace cotenant::cli
