#include "planning/slots.hpp"

#include <algorithm>
#include <numeric>

namespace cotenant::planning {
namespace {

using Counts = std::vector<int>;

// Appends each way to take `wanted` more replicas from the tenants from `first` on.
void choose(const Counts& counts, std::size_t first, int wanted, Counts& mix, std::vector<Counts>& mixes) {
  if (wanted == 0) return mixes.push_back(mix);
  if (std::accumulate(counts.begin() + static_cast<std::ptrdiff_t>(first), counts.end(), 0) < wanted) return;
  for (int taken = std::min(wanted, counts[first]); taken >= 0 && mixes.size() <= most_admitted_mixes;
       --taken) {
    mix[first] = taken;
    choose(counts, first + 1, wanted - taken, mix, mixes);
  }
  mix[first] = 0;
}

}  // namespace

int slots_for(const Counts& counts, int gpus) {
  return (std::accumulate(counts.begin(), counts.end(), 0) + gpus - 1) / gpus;
}

std::optional<std::vector<Counts>> admitted_mixes(const Counts& counts, int gpus) {
  const int slots = slots_for(counts, gpus);
  // Fewer neighbours are not always better, so GPUs with a slot to spare count too.
  const int fewest = std::max(1, std::accumulate(counts.begin(), counts.end(), 0) - (gpus - 1) * slots);
  std::vector<Counts> mixes;
  Counts mix(counts.size());
  for (int size = slots; size >= fewest; --size) choose(counts, 0, size, mix, mixes);
  if (mixes.size() > most_admitted_mixes) return std::nullopt;
  return mixes;
}

}  // namespace cotenant::planning
