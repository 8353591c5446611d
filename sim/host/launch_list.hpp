#pragma once

#include <memory>
#include <vector>

#include "serving/action.hpp"
#include "sim/device/occupancy.hpp"
#include "timeline/name_table.hpp"

namespace cotenant::sim {

// A kernel as it runs on the SMs that its tenant may use.
struct GridSpec {
  NameId name = NameId::none;
  int blocks = 0;
  Resources block;
  Duration block_time{};
  int wave_blocks = 0;  // How many fit at once.
  int waves = 0;        // One for a traced kernel, of which only the whole time is known.
  // How many SMs' throughput it uses when alone. None for a timed kernel, which only waits.
  double busy_sms = 0;
  Duration gap{};  // After the kernel before it, when both were queued.
  const Kernel* kernel = nullptr;
  std::unique_ptr<GridSpec> child;

  [[nodiscard]] Duration time_alone() const { return block_time * waves; }
};

// A Launches step with its repeats written out, and running totals that let the engine skip over launches.
struct LaunchList {
  std::vector<GridSpec> specs;
  std::vector<std::uint32_t> spec_index;
  // Entry i: the host time of the first i launches, and the GPU time of the first i kernels with their gaps.
  std::vector<Duration> host_time{Duration{}};
  std::vector<Duration> gpu_time{Duration{}};
  // The host times come from a trace, so a request's host factor applies to them.
  bool has_host_times = false;
  // Every kernel is just waves of blocks: none has a barrier or children.
  bool plain = true;
  bool uses_local_memory = false;

  [[nodiscard]] int size() const { return static_cast<int>(spec_index.size()); }
  [[nodiscard]] const GridSpec& spec(int launch) const { return specs[spec_index[launch]]; }
};

// The LaunchList of each Launches step of one tenant.
class TenantLaunches {
 public:
  TenantLaunches(const Tenant& tenant, const GpuProfile& gpu, int usable_sms, NameTable& names);

  [[nodiscard]] const LaunchList& at(serving::StepAddress address) const {
    return lists_[address.work][address.request][address.step];
  }

 private:
  std::vector<std::vector<std::vector<LaunchList>>> lists_;
};

}  // namespace cotenant::sim
