#pragma once

#include <numeric>
#include <tuple>
#include <vector>

#include "timeline/records.hpp"

namespace cotenant::analysis {

inline Duration sum_of(const std::vector<Duration>& parts) {
  return std::accumulate(parts.begin(), parts.end(), Duration{});
}

// Where a latency went. The parts sum to it exactly.
struct Blame {
  Duration own_gpu{};   // Its kernels and copies ran.
  Duration own_host{};  // It had nothing for the GPU: host work, launches, waking up.
  Duration queue{};     // Behind other requests of its own replica, or until its batch left.
  Duration switches{};  // It had work while the GPU changed contexts.
  // Waiting for each tenant, by its place in the scenario. Its own tenant stands for its other replicas.
  std::vector<Duration> tenants;
  // How much of `queue` each tenant caused, by slowing the requests ahead. Empty if none did.
  std::vector<Duration> passed_on;

  [[nodiscard]] Duration total() const { return own_gpu + own_host + queue + switches + sum_of(tenants); }
  // The part of `queue` that it would have had with the GPU to itself.
  [[nodiscard]] Duration queue_alone() const;
  // By tenant: the waits and the queue that it caused. `self` is this request's, and gets `queue_alone` too.
  [[nodiscard]] std::vector<Duration> causes(int self) const;
};

// The tenants with the longest times, and what is left for all others.
struct Culprits {
  std::vector<int> named;
  std::int64_t others = 0;
  Duration time_of_others{};
};
Culprits culprits_among(const std::vector<Duration>& by_tenant, std::size_t most_named);

// Of two that took equally long, the earlier.
inline bool is_slower(const RequestRecord& left, const RequestRecord& right) {
  return std::tuple(left.due - left.end, left.due, left.replica, left.instance) <
         std::tuple(right.due - right.end, right.due, right.replica, right.instance);
}

// How many of each tenant's slowest requests a result lists.
inline constexpr std::size_t slowest_listed = 10;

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
