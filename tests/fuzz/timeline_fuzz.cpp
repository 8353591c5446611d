#include "base/error.hpp"
#include "orchestrator/timeline_file.hpp"
#include "tests/fuzz/file_holding.hpp"

// Seeds: tests/fixtures/h100/behaviours tests/fixtures/h100/synthetic-mps.jsonl
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cotenant;
  try {
    NameTable names;
    StoredTimeline timeline(Detail::blocks);
    replay_timeline(testing::file_holding(data, size), names, timeline);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
