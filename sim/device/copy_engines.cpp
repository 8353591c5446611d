#include "sim/device/copy_engines.hpp"

#include <algorithm>

namespace cotenant::sim {

CopyEngines::Booking CopyEngines::book(const Copy& copy, Instant now) {
  const Bytes per_second = copy.direction == CopyDirection::on_device ? gpu_.device_bandwidth
                           : copy.pinned                              ? gpu_.pinned_bandwidth
                                                                      : gpu_.pageable_bandwidth;
  const Duration time =
      copy.time.value_or(gpu_.copy_latency + from_seconds(static_cast<double>(copy.size.count) /
                                                          static_cast<double>(per_second.count)));
  Instant& free_at = free_at_[static_cast<std::size_t>(copy.direction) % free_at_.size()];
  const Instant begin = std::max(now, free_at);
  free_at = begin + time;
  return {.begin = begin, .end = free_at};
}

}  // namespace cotenant::sim
