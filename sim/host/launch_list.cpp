#include "sim/host/launch_list.hpp"

#include <cmath>

namespace cotenant::sim {
namespace {

// A trace does not say how busy a kernel keeps an SM that it does not fill: somewhere from its share of the
// room (bound by latency) to all of it (bound by arithmetic or memory). This takes the middle.
constexpr double lone_block_throughput = 0.5;

int waves_of(int blocks, int wave_blocks) {
  return (blocks - 1) / wave_blocks + 1;
}

class ListBuilder {
 public:
  ListBuilder(const GpuProfile& gpu, int usable_sms, NameTable& names)
      : gpu_(gpu), capacity_(capacity_of(gpu.sm)), usable_sms_(usable_sms), names_(names) {}

  LaunchList build(const Launches& launches) {
    LaunchList list;
    list.specs.reserve(launches.kernels.size());
    for (const Kernel& kernel : launches.kernels) {
      const GridSpec& spec = list.specs.emplace_back(spec_of(kernel));
      for (int launch = 0; launch < kernel.repeat; ++launch) {
        list.spec_index.push_back(static_cast<std::uint32_t>(list.specs.size()) - 1);
        list.host_time.push_back(list.host_time.back() + kernel.host_time.value_or(gpu_.host.launch));
        list.gpu_time.push_back(list.gpu_time.back() + spec.gap + spec.time_alone());
      }
      list.has_host_times |= kernel.host_time.has_value();
      list.plain &= !kernel.grid_barrier && !kernel.child;
      list.uses_local_memory |= kernel.local_memory > gpu_.driver.local_memory_reserve;
    }
    return list;
  }

 private:
  GridSpec spec_of(const Kernel& kernel) {
    GridSpec spec = grid(kernel.name, kernel.blocks, kernel.shape, kernel.time);
    spec.kernel = &kernel;
    if (kernel.timed == Kernel::Timed::whole_kernel) time_as_a_whole(spec);
    if (const auto& child = kernel.child) {
      spec.child =
          std::make_unique<GridSpec>(grid(child->name, child->blocks, child->shape, child->block_time));
    }
    return spec;
  }

  // On part of the card a traced kernel takes longer, for more waves or for less throughput.
  void time_as_a_whole(GridSpec& spec) const {
    const int per_sm = capacity_.room_for(spec.block);
    const double filled = std::min<double>(gpu_.sm_count, static_cast<double>(spec.blocks) / per_sm);
    const double touched = std::min(gpu_.sm_count, spec.blocks);
    const double busy = std::lerp(filled, touched, lone_block_throughput);
    const double more_waves = static_cast<double>(spec.waves) / waves_of(spec.blocks, per_sm * gpu_.sm_count);
    spec.block_time = scaled(spec.block_time, std::max(more_waves, busy / usable_sms_));
    spec.waves = 1;
    spec.busy_sms = std::min<double>(busy, usable_sms_);
    spec.gap = gpu_.traced_kernel_gap;
  }

  GridSpec grid(const std::string& name, int blocks, const BlockShape& shape, Duration block_time) {
    GridSpec spec{.name = names_.intern(name),
                  .blocks = std::max(blocks, 1),
                  .block = footprint_of(shape, gpu_.sm),
                  .block_time = std::max(1ns, block_time),
                  .gap = gpu_.kernel_gap};
    // A kernel traced on a larger GPU stands for the one that its library would pick here: it takes a whole
    // SM.
    spec.block.warps = std::min(spec.block.warps, capacity_.warps);
    spec.block.registers = std::min(spec.block.registers, capacity_.registers);
    spec.block.shared_bytes = std::min(spec.block.shared_bytes, capacity_.shared_bytes);
    spec.wave_blocks = capacity_.room_for(spec.block) * usable_sms_;
    spec.waves = waves_of(spec.blocks, spec.wave_blocks);
    return spec;
  }

  const GpuProfile& gpu_;
  Resources capacity_;
  int usable_sms_;
  NameTable& names_;
};

}  // namespace

TenantLaunches::TenantLaunches(const Tenant& tenant, const GpuProfile& gpu, int usable_sms,
                               NameTable& names) {
  ListBuilder builder(gpu, usable_sms, names);
  for (const Work& work : tenant.work) {
    auto& requests = lists_.emplace_back();
    for (const StepList& request : work.workload->requests) {
      auto& steps = requests.emplace_back();
      for (const Step& step : request) {
        const auto* launches = std::get_if<Launches>(&step);
        steps.push_back(launches != nullptr ? builder.build(*launches) : LaunchList{});
      }
    }
  }
}

}  // namespace cotenant::sim
