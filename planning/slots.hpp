#pragma once

#include <optional>
#include <vector>

// A node's slots, which any of its replicas can take.
namespace cotenant::planning {

// More mixes than this on one node are not simulated, and so never proposed.
inline constexpr int most_admitted_mixes = 64;

// The fewest slots per GPU that hold these replicas.
int slots_for(const std::vector<int>& counts, int gpus);

// Every mix that one GPU of the node can come to hold once all replicas run, as a count of each tenant.
// None if there are more than `most_admitted_mixes`.
std::optional<std::vector<std::vector<int>>> admitted_mixes(const std::vector<int>& counts, int gpus);

}  // namespace cotenant::planning
