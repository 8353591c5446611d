#include "planning/platform.hpp"

#include <fmt/core.h>

namespace cotenant::planning {

std::string_view to_string(ClusterPlatform platform) {
  constexpr std::array<std::string_view, all_platforms.size()> names{"any", "kubernetes", "dra", "slurm"};
  return names.at(static_cast<std::size_t>(platform));
}

std::optional<ClusterPlatform> platform_named(std::string_view name) {
  for (const ClusterPlatform platform : all_platforms) {
    if (to_string(platform) == name) return platform;
  }
  return std::nullopt;
}

std::optional<std::string> unsupported(ClusterPlatform platform, Sharing sharing, TimeSlice time_slice) {
  if (platform == ClusterPlatform::any || mode_of(sharing).partitions) return std::nullopt;
  const std::string_view name = platform == ClusterPlatform::kubernetes ? "the device plugin"
                                : platform == ClusterPlatform::dra      ? "the DRA driver"
                                                                        : "Slurm";
  if (mode_of(sharing).shares_process) {
    return fmt::format("{} starts each replica as a process of its own", name);
  }
  if (mode_of(sharing).has_server) {
    if (platform == ClusterPlatform::slurm) return "Slurm's shards take turns on the GPU and do not use MPS";
    return std::nullopt;
  }
  if (time_slice != TimeSlice::standard && platform != ClusterPlatform::dra) {
    return fmt::format("{} cannot set the length of the time slice", name);
  }
  return std::nullopt;
}

bool pools_slots(ClusterPlatform platform, Sharing sharing) {
  return (platform == ClusterPlatform::kubernetes || platform == ClusterPlatform::slurm) &&
         !mode_of(sharing).partitions;
}

bool divides_equally(ClusterPlatform platform, Sharing sharing) {
  return platform == ClusterPlatform::kubernetes && mode_of(sharing).has_server;
}

}  // namespace cotenant::planning
