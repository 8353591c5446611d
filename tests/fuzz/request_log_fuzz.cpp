#include <algorithm>

#include "importers/log_facts.hpp"
#include "importers/request_log.hpp"
#include "tests/fuzz/file_holding.hpp"

// Seeds: tests/fixtures/logs
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cotenant;
  try {
    InputFile file(testing::file_holding(data, size));
    const RequestLog log = read_request_log(file, {});
    if (!std::ranges::is_sorted(log.offsets) || log.offsets.front() < 0s) std::abort();
    facts_of(replayed_part(log.offsets, {.speed_up = 0.5}));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
