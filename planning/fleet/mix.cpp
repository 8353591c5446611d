#include "planning/fleet/mix.hpp"

#include <algorithm>

namespace cotenant::planning {

Mix with(Mix mix, Share more) {
  const auto place = std::ranges::lower_bound(mix, more.service, {}, &Share::service);
  if (place == mix.end() || place->service != more.service) {
    mix.insert(place, more);
  } else {
    place->count += more.count;
    if (place->count == 0) mix.erase(place);
  }
  return mix;
}

std::vector<int> counts_of(const Mix& mix) {
  std::vector<int> counts(mix.size());
  std::ranges::transform(mix, counts.begin(), &Share::count);
  return counts;
}

Mix recounted(const Mix& mix, const std::vector<int>& counts) {
  Mix part;
  for (std::size_t index = 0; index < mix.size(); ++index) {
    if (counts[index] > 0) part.push_back({mix[index].service, mix[index].replicas, counts[index]});
  }
  return part;
}

}  // namespace cotenant::planning
