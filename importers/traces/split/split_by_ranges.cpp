#include "importers/traces/split/split_by_ranges.hpp"

#include <algorithm>
#include <map>

#include "importers/traces/formats/trace_values.hpp"

namespace cotenant::importers {
namespace {

using Ranges = std::vector<const Range*>;

// Only this many families, those that are open longest, are looked into: PyTorch can mark every operator.
constexpr std::size_t candidates = 12;

// Sorted, with none inside another of its thread. A server may mark requests in another process than the one
// that uses the GPU, so those count where the tenant's own has none.
Ranges outermost(Ranges ranges, TracedTenant tenant) {
  const auto foreign = [&](const Range* range) { return !tenant.may_be(range->process); };
  if (!std::ranges::all_of(ranges, foreign)) std::erase_if(ranges, foreign);
  std::ranges::stable_sort(ranges, [](const Range* left, const Range* right) {
    return std::pair(left->open.start, right->open.end) < std::pair(right->open.start, left->open.end);
  });
  Ranges outer;
  for (const Range* range : ranges) {
    const bool nested =
        !outer.empty() && range->thread == outer.back()->thread && range->open.end <= outer.back()->open.end;
    if (!nested) outer.push_back(range);
  }
  return outer;
}

RangeFamily family_of(std::string_view name, const Ranges& ranges, const HostTimeline& timeline) {
  // Rounded times make ranges that touch seem to overlap.
  constexpr Duration rounding = 2us;
  const auto after = [&](Duration time) {
    return std::ranges::upper_bound(timeline.events, time, {},
                                    [](const HostEvent& event) { return event.call.end; });
  };
  RangeFamily family{.name = std::string(name)};
  Duration open_until = Duration::min();
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    const Interval open = ranges[index]->open;
    const bool overlaps = open.start + rounding < open_until ||
                          (index + 1 < ranges.size() && ranges[index + 1]->open.start + rounding < open.end);
    const Duration begin = std::clamp(open_until, open.start, open.end);
    open_until = std::max(open_until, open.end);
    if (overlaps) {
      ++family.overlapping;
      continue;
    }
    auto first = after(begin);
    // An estimated or rounded call can end at the very moment at which its range opens.
    while (first != timeline.events.begin() && first[-1].call.start >= begin &&
           (family.requests.empty() || family.requests.back().end < begin)) {
      --first;
    }
    const TracedRequest request{.events = {first, after(open.end)}, .begin = open.start, .end = open.end};
    if (request.kernels() == 0) continue;
    family.operations += request.operations();
    family.requests.push_back(request);
  }
  return family;
}

}  // namespace

RangeFamily ranges_named(std::string_view name, const Trace& trace, TracedTenant tenant,
                         const HostTimeline& timeline) {
  Ranges ranges;
  for (const Range& range : trace.ranges) {
    const std::string& title = trace.names.name_of(range.name);
    if (title.starts_with(name) && (title == name || without_number(title) == name)) ranges.push_back(&range);
  }
  return family_of(name, outermost(std::move(ranges), tenant), timeline);
}

std::vector<RangeFamily> likely_request_ranges(const Trace& trace, TracedTenant tenant,
                                               const HostTimeline& timeline) {
  std::map<std::string_view, Ranges> by_name;
  for (const Range& range : trace.ranges) {
    const std::string_view name = without_number(trace.names.name_of(range.name));
    if (!name.starts_with("aten::")) by_name[name].push_back(&range);
  }
  std::multimap<double, std::string_view, std::greater<>> by_time_open;
  for (auto& [name, ranges] : by_name) {
    ranges = outermost(std::move(ranges), tenant);
    double seconds = 0;
    for (const Range* range : ranges) seconds += to_seconds(range->open.length());
    by_time_open.emplace(seconds, name);
  }

  std::vector<RangeFamily> families;
  for (const auto& [seconds, name] : by_time_open) {
    RangeFamily family = family_of(name, by_name[name], timeline);
    if (!family.requests.empty()) families.push_back(std::move(family));
    if (families.size() == candidates) break;
  }
  std::ranges::stable_sort(families, std::greater{}, &RangeFamily::operations);
  return families;
}

}  // namespace cotenant::importers
