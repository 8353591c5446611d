#include <fmt/core.h>

#include "planning/calibration/experiment.hpp"

namespace cotenant::planning::calibration {
namespace {

// One request after another on an otherwise idle GPU.
Experiment lone_loop(const Card& card, const GpuProfile& profile, std::string_view wait,
                     std::string_view kernel) {
  return {card,
          fmt::format(R"(
name: launches, waiting by {0}
duration: 100ms
tenants: [{{name: loop, wait: {0}, request: [kernel: {{name: k, blocks: {1}, threads: 128, {2}}}]}}])",
                      wait, profile.sm_count, kernel),
          Detail::kernels};
}

Duration median_latency(const Experiment& experiment) {
  return experiment.summary().tenants.front().served.latency.quantile(0.5);
}

}  // namespace

void measure_launches(const Card& card, GpuProfile& profile) {
  HostCosts& host = profile.host;
  constexpr std::size_t queued = 50;
  const auto train =
      lone_loop(card, profile, "spin", fmt::format("block_time: 50us, repeat: {}", queued)).kernels("k");
  std::vector<Duration> calls;
  std::vector<Duration> gaps;
  for (std::size_t index = 1; index < train.size(); ++index) {
    if (index % queued == 0) continue;
    calls.push_back(train[index].launched - train[index - 1].launched);
    gaps.push_back(train[index].begin - train[index - 1].begin - 50us);
  }
  set_measured(profile, "host.launch", host.launch, std::max<Duration>(100ns, median_of(calls, "launches")));
  set_measured(profile, "kernel_gap", profile.kernel_gap, median_of(gaps, "queued kernels"));

  // Where host and device clocks meet is known only to microseconds; the sum of the three costs is exact.
  const Experiment spinning = lone_loop(card, profile, "spin", "block_time: 100us");
  std::vector<Duration> until_start;
  for (const KernelRecord& kernel : spinning.kernels("k"))
    until_start.push_back(kernel.begin - kernel.launched);
  set_measured(profile, "host.launch_to_start", host.launch_to_start,
               std::max(profile.kernel_gap, median_of(until_start, "kernels") - host.launch));
  const Duration until_end = host.launch + host.launch_to_start + 100us;
  set_measured(profile, "host.spin_wake", host.spin_wake,
               std::max(0ns, median_latency(spinning) - until_end));

  const Experiment sleeping = lone_loop(card, profile, "blocking", "block_time: 1ms");
  set_measured(profile, "host.blocking_wake", host.blocking_wake,
               std::max(0ns, median_latency(sleeping) - until_end - 900us));
  const Duration cpu =
      sleeping.all<ExitRecord>().front().cpu_time / std::ssize(sleeping.all<RequestRecord>());
  set_measured(profile, "host.blocking_cpu", host.blocking_cpu, std::max(0ns, cpu - host.launch));
}

}  // namespace cotenant::planning::calibration
