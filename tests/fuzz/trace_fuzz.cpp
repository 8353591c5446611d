#include "importers/formats.hpp"
#include "importers/traces/build_workload.hpp"
#include "tests/fuzz/file_holding.hpp"
#include "workloads/check_replay.hpp"

// Seeds: tests/fixtures/traces
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cotenant;
  using namespace cotenant::importers;
  using enum TraceSource::Split;
  try {
    InputFile file(testing::file_holding(data, size));
    const Trace trace = read_trace(file);
    device_facts_of(trace);
    for (const auto split : {none, sync}) build_workload(trace, {.split = split});
    ImportedWorkload imported = build_workload(trace, {.solo_latency = 1ms});
    workloads::check_replay(imported);
    build_workload(trace, {.split = nvtx});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
