#include "importers/build_workload.hpp"
#include "importers/read_trace.hpp"
#include "tests/fuzz/file_holding.hpp"

// Seeds: tests/fixtures/traces
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cotenant;
  using enum TraceSource::Split;
  try {
    InputFile file(testing::file_holding(data, size));
    const Trace trace = read_trace(file);
    device_facts_of(trace);
    for (const auto split : {automatic, sync, none, nvtx}) build_workload(trace, {.split = split});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
