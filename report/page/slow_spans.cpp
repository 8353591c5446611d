#include "report/page/slow_spans.hpp"

#include "analysis/blame/blame.hpp"

namespace cotenant::report {

void SlowSpans::add(int tenant, const RequestRecord& request) {
  std::vector<RequestRecord>& slowest = slowest_[tenant];
  if (slowest.size() == most_of_each_) {
    if (!analysis::is_slower(request, slowest.back())) return;
    slowest.pop_back();
  }
  slowest.insert(std::ranges::upper_bound(slowest, request, analysis::is_slower), request);
}

Spans SlowSpans::spans() const {
  Spans spans;
  for (const std::vector<RequestRecord>& slowest : slowest_) {
    for (const RequestRecord& request : slowest) {
      const Duration margin = (request.end - request.due) / 3;
      spans.push_back(
          {(request.due - margin - run_start).count(), (request.end + margin - run_start).count()});
    }
  }
  return spans;
}

}  // namespace cotenant::report
