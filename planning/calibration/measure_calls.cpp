#include <fmt/core.h>

#include <set>

#include "planning/calibration/experiment.hpp"

namespace cotenant::planning::calibration {
namespace {

Duration median_call(const Experiment& experiment, HostCall kind, int step) {
  std::vector<Duration> times;
  for (const CallRecord& call : experiment.all<CallRecord>()) {
    if (call.call == kind && call.step == step) times.push_back(call.end - call.begin);
  }
  return median_of(times, "allocations");
}

void measure_memory_calls(const Card& card, GpuProfile& profile) {
  const Experiment experiment(card, R"(
name: allocations and copies
tenants:
  - name: calls
    requests: 7
    request:
      - alloc: {name: device, size: 64MiB}
      - free: device
      - alloc: {name: host, size: 1MiB, memory: pinned}
      - free: host
      - copy: {size: 4B, direction: to-device}
      - sync
      - copy: {size: 32MiB, direction: to-device}
      - sync
      - copy: {size: 32MiB, direction: to-device, memory: pageable}
      - sync
      - copy: {size: 512MiB, direction: on-device})",
                              Detail::calls);
  HostCosts& host = profile.host;
  set_measured(profile, "host.alloc", host.alloc, median_call(experiment, HostCall::alloc, 0));
  set_measured(profile, "host.free", host.free, median_call(experiment, HostCall::free, 1));
  set_measured(profile, "host.alloc_pinned", host.alloc_pinned,
               median_call(experiment, HostCall::alloc_pinned, 2));

  const std::vector<CopyRecord> copies = experiment.all<CopyRecord>();
  const auto median_copy = [&](std::size_t place) {
    std::vector<Duration> times;
    for (std::size_t index = place; index < copies.size(); index += 4)
      times.push_back(copies[index].end - copies[index].begin);
    return median_of(times, "copies");
  };
  set_measured(profile, "copy_latency", profile.copy_latency, median_copy(0));
  const auto bandwidth = [&](std::size_t place) {
    const double seconds = to_seconds(std::max<Duration>(1us, median_copy(place) - profile.copy_latency));
    constexpr std::int64_t rounding = 100'000'000;
    const auto per_second =
        static_cast<std::int64_t>(static_cast<double>(copies.at(place).size.count) / seconds);
    return Bytes{std::max(rounding, (per_second + rounding / 2) / rounding * rounding)};
  };
  set_measured(profile, "pinned_bandwidth", profile.pinned_bandwidth, bandwidth(1));
  set_measured(profile, "pageable_bandwidth", profile.pageable_bandwidth, bandwidth(2));
  set_measured(profile, "device_bandwidth", profile.device_bandwidth, bandwidth(3));
}

// A queue deeper than the experiment fills keeps the value that it had.
void measure_launch_queue(const Card& card, GpuProfile& profile) {
  const Experiment experiment(card, R"(
name: the launch queue
tenants:
  - {name: queue, requests: 1, request: [kernel: {block_time: 100ms}, kernel: {block_time: 1us, repeat: 5000}]})",
                              Detail::execution);
  for (const CallRecord& call : experiment.all<CallRecord>()) {
    if (call.call == HostCall::launch && call.end - call.begin > 20ms && call.queued > 0) {
      return set_measured(profile, "driver.launch_queue", profile.driver.launch_queue, call.queued);
    }
  }
}

void measure_device_side(const Card& card, GpuProfile& profile) {
  const bool has_children = profile.dynamic_parallelism != DynamicParallelism::none;
  const Experiment experiment(card,
                              fmt::format(R"(
name: the order of the SMs, and child grids
tenants:
  - name: grid
    requests: 1
    request:
      - kernel: {{name: spread, block_time: 1ms, blocks: {}, threads: {}}}
      - kernel: {{name: parent, block_time: 100us, repeat: 9{}}})",
                                          profile.sm_count, profile.sm.threads_per_block,
                                          has_children ? ", child: {name: child, block_time: 100us}" : ""),
                              Detail::blocks);

  const NameId spread = experiment.kernels("spread").at(0).name;
  std::vector<int> order(profile.sm_count, -1);
  for (const BlockRecord& block : experiment.all<BlockRecord>()) {
    if (block.kernel == spread) order.at(block.block) = block.sm;
  }
  // A card that gives an SM a second block before each has one shows no order.
  const std::set<int> distinct(order.begin(), order.end());
  if (distinct.size() == order.size() && *distinct.begin() == 0 &&
      *distinct.rbegin() == profile.sm_count - 1) {
    set_measured(profile, "sm_order", profile.sm_order, order);
  }

  if (!has_children) return;
  const std::vector<KernelRecord> parents = experiment.kernels("parent");
  std::vector<Duration> delays;
  for (const KernelRecord& child : experiment.kernels("child")) {
    delays.push_back(child.begin - parents.at(delays.size()).begin - 100us);
  }
  set_measured(profile, "child_launch", profile.child_launch, median_of(delays, "child grids"));
}

}  // namespace

void measure_calls(const Card& card, GpuProfile& profile) {
  measure_memory_calls(card, profile);
  measure_launch_queue(card, profile);
  measure_device_side(card, profile);
}

}  // namespace cotenant::planning::calibration
