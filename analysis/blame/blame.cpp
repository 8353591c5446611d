#include "analysis/blame/blame.hpp"

#include <algorithm>

namespace cotenant::analysis {

Blame::Culprits Blame::culprits(std::size_t most_named) const {
  Culprits found;
  for (int tenant = 0; tenant < std::ssize(tenants); ++tenant) {
    if (tenants[tenant] > 0s) found.named.push_back(tenant);
  }
  std::ranges::stable_sort(found.named, std::greater{}, [&](int tenant) { return tenants[tenant]; });
  for (; found.named.size() > most_named; found.named.pop_back()) {
    ++found.others;
    found.waiting_for_others += tenants[found.named.back()];
  }
  return found;
}

}  // namespace cotenant::analysis
