#pragma once

#include <algorithm>
#include <vector>

namespace cotenant::importers {

// By nearest rank; zero when there are no values.
template <class Value>
Value median_of(std::vector<Value> values) {
  if (values.empty()) return {};
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace cotenant::importers
