#include "base/error.hpp"
#include "report/deploy/formats.hpp"
#include "report/deploy/result_file.hpp"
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
  for (const auto format : {device_plugin_config, operator_config_maps, node_labels, plugin_workloads,
                            dra_workloads, mig_parted_config, gres_conf, slurm_conf}) {
    unless_refused([&] { format(deployment); });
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
