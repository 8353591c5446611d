#include "base/error.hpp"
#include "deploy/formats.hpp"
#include "tests/fuzz/file_holding.hpp"

namespace {

using namespace cotenant;
using namespace cotenant::deploy;

// One format's refusal must not hide the others from the fuzzer.
void unless_refused(const auto& write) {
  try {
    write();
  } catch (const InputError&) {
    return;
  }
}

void write_every_format(const Allocation& placement) {
  std::vector<std::string> nodes;
  while (nodes.size() < placement.layouts.size()) nodes.push_back("node-" + std::to_string(nodes.size()));
  const Deployment deployment{.name = placement.name,
                              .sized_for = placement.platform,
                              .pools = pools_of(placement.name, placement.layouts, nodes)};
  for (const Format& format : all_formats) {
    if (const auto* write = std::get_if<FromPlacement*>(&format.write))
      unless_refused([&] { (*write)(deployment); });
  }
}

}  // namespace

// Seeds: tests/fixtures/results
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string file = testing::file_holding(data, size);
  unless_refused([&] { prometheus_metrics(file); });
  unless_refused([&] { write_every_format(read_placement(file)); });
  return 0;
}
