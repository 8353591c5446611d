#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "importers/traces/host_timeline.hpp"

namespace cotenant::importers {

// The part of a host timeline that served one request.
struct TracedRequest {
  std::span<const HostEvent> events;
  // When the host turned to it, if the trace tells, and when it was done with it.
  std::optional<Duration> begin;
  Duration end{};

  [[nodiscard]] std::size_t kernels() const;
  [[nodiscard]] std::size_t operations() const;
  [[nodiscard]] Duration kernel_time() const;
  // From the start of its first operation to the end of its last.
  [[nodiscard]] Interval on_gpu() const;
  // The one in which its kernels ran longest.
  [[nodiscard]] TracedStream main_stream() const;
  // The names of its kernels, in order.
  [[nodiscard]] std::vector<std::uint64_t> kernel_names(std::optional<TracedStream> only_in = {}) const;
  // Equal for requests that submit the same kernels and kinds of copies in the same order.
  [[nodiscard]] std::uint64_t signature() const;
};

using TracedRequests = std::vector<TracedRequest>;

}  // namespace cotenant::importers
