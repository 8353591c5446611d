#pragma once

#include <compare>
#include <vector>

namespace cotenant::planning {

// `count` of the `replicas` that a service has in all.
struct Share {
  int service = 0;
  int replicas = 1;
  int count = 1;

  auto operator<=>(const Share&) const = default;
};

// By rising service, each at most once.
using Mix = std::vector<Share>;

// A negative count takes replicas away.
Mix with(Mix mix, Share more);

std::vector<int> counts_of(const Mix& mix);

// The same services with these counts.
Mix recounted(const Mix& mix, const std::vector<int>& counts);

struct Node {
  int type = 0;
  Mix mix;
};

}  // namespace cotenant::planning
