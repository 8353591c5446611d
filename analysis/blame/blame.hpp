#pragma once

#include <numeric>
#include <vector>

#include "timeline/records.hpp"

namespace cotenant::analysis {

// Where a latency went. The parts sum to it exactly.
struct Blame {
  Duration own_gpu{};   // Its kernels and copies ran.
  Duration own_host{};  // It had nothing for the GPU: host work, launches, waking up.
  Duration queue{};     // Behind other requests of its own replica, or until its batch left.
  Duration switches{};  // It had work while the GPU changed contexts.
  // Waiting for each tenant, by its place in the scenario. Its own tenant stands for its other replicas.
  std::vector<Duration> tenants;

  // The longest waits, and what is left for all other tenants.
  struct Culprits {
    std::vector<int> named;
    std::int64_t others = 0;
    Duration waiting_for_others{};
  };
  [[nodiscard]] Culprits culprits(std::size_t most_named) const;

  [[nodiscard]] Duration total() const {
    return std::accumulate(tenants.begin(), tenants.end(), own_gpu + own_host + queue + switches);
  }
};

struct BlamedRequest {
  RequestRecord request;
  Blame blame;

  [[nodiscard]] Duration latency() const { return request.end - request.due; }
};

// The mean over some requests.
struct MeanBlame {
  std::int64_t requests = 0;
  Blame mean;
};

}  // namespace cotenant::analysis
