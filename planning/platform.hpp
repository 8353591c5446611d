#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "scenario/scenario.hpp"

// What will run the tenants, and so which ways of sharing a GPU are open.
namespace cotenant::planning {

enum class ClusterPlatform {
  any,         // Whatever the card can do.
  kubernetes,  // NVIDIA's device plugin.
  dra,         // NVIDIA's driver for Kubernetes' Dynamic Resource Allocation.
  slurm,
  hami,
  kai,  // KAI Scheduler.
  gke,  // Google Kubernetes Engine's own device plugin.
};

inline constexpr std::array all_platforms{
    ClusterPlatform::any,  ClusterPlatform::kubernetes, ClusterPlatform::dra, ClusterPlatform::slurm,
    ClusterPlatform::hami, ClusterPlatform::kai,        ClusterPlatform::gke};

inline constexpr int most_gpus_per_node = 64;
// The device plugin's own limits, whatever the driver allows.
inline constexpr int plugin_mps_replicas = 48;
inline constexpr int plugin_mps_replicas_before_turing = 16;
inline constexpr int gke_shared_clients = 48;
// The `deviceSplitCount` that HAMi is installed with: how many pods it puts on one GPU.
inline constexpr int default_split_count = 10;

std::string_view to_string(ClusterPlatform platform);
std::optional<ClusterPlatform> platform_named(std::string_view name);

// As a sentence names it: "the device plugin".
std::string_view title_of(ClusterPlatform platform);

// Why the platform cannot share a GPU in this way, if it cannot.
std::optional<std::string> unsupported(ClusterPlatform platform, Sharing sharing, TimeSlice time_slice);

// The platform counts slots by node and itself picks the GPU, so any of a node's replicas may meet.
bool pools_slots(ClusterPlatform platform, Sharing sharing);

// The platform can keep each pod to one GPU, so the GPUs of a node can have mixes of their own.
bool pins_gpus(ClusterPlatform platform);

// The platform keeps each replica within a limit on its GPU memory.
bool limits_memory(ClusterPlatform platform, Sharing sharing);

// What the mode shields a tenant from, on this platform.
Isolation isolation_of(ClusterPlatform platform, Sharing sharing);

// The platform gives each MPS client of a GPU an equal part of its threads and memory.
bool divides_equally(ClusterPlatform platform, Sharing sharing);
inline constexpr std::string_view equal_parts_warning =
    "`mps_threads` has no effect: the platform gives each MPS client an equal part";

}  // namespace cotenant::planning
