#include "analysis/blame/blame.hpp"

#include <algorithm>

namespace cotenant::analysis {

Culprits culprits_among(const std::vector<Duration>& by_tenant, std::size_t most_named) {
  Culprits found;
  for (int tenant = 0; tenant < std::ssize(by_tenant); ++tenant) {
    if (by_tenant[tenant] > 0s) found.named.push_back(tenant);
  }
  std::ranges::stable_sort(found.named, std::greater{}, [&](int tenant) { return by_tenant[tenant]; });
  for (; found.named.size() > most_named; found.named.pop_back()) {
    ++found.others;
    found.time_of_others += by_tenant[found.named.back()];
  }
  return found;
}

Duration Blame::queue_alone() const {
  // Each part of a mean is rounded by itself.
  const Duration rest = queue - sum_of(passed_on);
  return rest > 1ns * std::ssize(passed_on) ? rest : Duration{};
}

std::vector<Duration> Blame::causes(int self) const {
  std::vector<Duration> found = tenants;
  for (std::size_t tenant = 0; tenant < passed_on.size(); ++tenant) found[tenant] += passed_on[tenant];
  found[self] += queue_alone();
  return found;
}

}  // namespace cotenant::analysis
