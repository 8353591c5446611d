#pragma once

#include "scenario/workload.hpp"
#include "scenario/yaml/table.hpp"

namespace cotenant::keys {

// The keys under `workload`.
const yaml::Table<TraceSource>& trace_table();

// For the options of `inspect` too.
yaml::Type<Duration> solo_latency();
yaml::Type<int> traced_device();
yaml::Type<TraceSource::Split> trace_split();

}  // namespace cotenant::keys
