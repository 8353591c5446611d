#pragma once

#include <vector>

#include "report/page/excerpts.hpp"
#include "timeline/records.hpp"

namespace cotenant::report {

// When each tenant's slowest requests so far were under way: those that a result lists.
class SlowSpans {
 public:
  SlowSpans(std::size_t tenants, std::size_t most_of_each) : slowest_(tenants), most_of_each_(most_of_each) {}

  void add(int tenant, const RequestRecord& request);

  // With the margin that the page shows around each. They may overlap.
  [[nodiscard]] Spans spans() const;

 private:
  std::vector<std::vector<RequestRecord>> slowest_;  // By tenant, the slowest first.
  std::size_t most_of_each_;
};

}  // namespace cotenant::report
