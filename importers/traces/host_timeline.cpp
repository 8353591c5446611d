#include "importers/traces/host_timeline.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <unordered_map>

#include "importers/traces/host_waits.hpp"

namespace cotenant::importers {
namespace {

using Kind = Call::Kind;

// Queued operations follow each other within this; after a longer pause the GPU was waiting for the host.
constexpr Duration queued_gap = 3us;
// The driver stages smaller copies from pageable memory without waiting for the stream.
constexpr Bytes staged_copy = kibibyte * 64;

bool submits(Kind kind) {
  return kind == Kind::submit || kind == Kind::synchronous_copy;
}

// In the order in which the GPU began them.
std::vector<HostEvent> operations_of(const Trace& trace, TracedTenant tenant) {
  std::vector<HostEvent> events;
  events.reserve(trace.operations.size() +
                 std::ranges::count_if(trace.calls, std::not_fn(submits), &Call::kind));
  for (const Operation& operation : trace.operations) {
    if (operation.device != tenant.device || !tenant.may_be(operation.process)) continue;
    events.push_back({.call = operation.ran, .operation = &operation, .correlation = operation.correlation});
  }
  const auto start = [](const HostEvent& event) { return event.call.start; };
  if (!std::ranges::is_sorted(events, {}, start)) std::ranges::stable_sort(events, {}, start);

  // With programmatic dependent launch a kernel starts, and waits, before its predecessor ends.
  std::unordered_map<TracedStream, Duration> stream_end;
  Duration busy_until = Duration::min();
  for (HostEvent& event : events) {
    const Interval ran = event.operation->ran;
    // All of the pause for now, until it is known when the operation was submitted.
    event.held =
        busy_until == Duration::min() ? Duration::max() : std::max(ran.start, busy_until) - busy_until;
    busy_until = std::max(busy_until, ran.end);
    Duration& end = stream_end.try_emplace(event.operation->stream, ran.start).first->second;
    event.gpu_time = ran.end > end ? ran.end - std::max(end, ran.start) : ran.length();
    end = std::max(end, ran.end);
  }
  return events;
}

// The tenant's calls or wait details, to be found by correlation.
template <class Record>
class ByCorrelation {
 public:
  ByCorrelation(const std::deque<Record>& records, TracedTenant tenant) {
    for (const Record& record : records) {
      if (record.correlation == uncorrelated || !tenant.may_be(record.process)) continue;
      index_.emplace_back(record.correlation, &record);
    }
    if (!std::ranges::is_sorted(index_)) std::stable_sort(index_.begin(), index_.end());
  }

  [[nodiscard]] const Record* find(Correlation correlation) const {
    const auto entry = std::ranges::lower_bound(index_, correlation, {}, &Entry::first);
    return entry != index_.end() && entry->first == correlation ? entry->second : nullptr;
  }

 private:
  using Entry = std::pair<Correlation, const Record*>;
  std::vector<Entry> index_;
};

// CUDA's documented "API synchronization behavior".
bool host_waits_for(const Operation& operation, Kind call) {
  if (operation.kind != Operation::Kind::copy || operation.direction == CopyDirection::on_device)
    return false;
  if (!operation.pageable) return call == Kind::synchronous_copy;
  return operation.direction == CopyDirection::to_host || operation.size > staged_copy;
}

// Gives each operation its call. False, with nothing changed, when the trace lacks most of them.
bool attach_calls(HostTimeline& timeline, const ByCorrelation<Call>& calls) {
  std::vector<HostEvent>& events = timeline.events;
  std::vector<const Call*> found;
  found.reserve(events.size());
  for (const HostEvent& event : events) {
    const Call* call = calls.find(event.correlation);
    found.push_back(call != nullptr && submits(call->kind) ? call : nullptr);
  }
  // Those before the first known call were launched before the profiler started.
  const auto first = std::ranges::find_if(found, [](const Call* call) { return call != nullptr; });
  const auto unseen = first - found.begin();
  if (first == found.end() || 2 * std::count(first, found.end(), nullptr) > found.end() - first) return false;

  // An operation whose call was lost was launched before it began, and before the next that is known.
  Duration next_call = Duration::max();
  for (auto index = std::ssize(events) - 1; index >= unseen; --index) {
    HostEvent& event = events[index];
    if (const Call* call = found[index]) {
      event.call = call->took;
      event.blocks = host_waits_for(*event.operation, call->kind);
    } else {
      const Duration launched = std::min(event.call.start, next_call - 1ns);
      event.call = {launched, launched};
      event.held_by_others = true;
    }
    next_call = event.call.start;
  }
  for (const HostEvent& event : std::span(events).first(unseen)) {
    timeline.inherited_until = std::max(timeline.inherited_until, event.operation->ran.end);
  }
  events.erase(events.begin(), events.begin() + unseen);
  return true;
}

// An operation that found the GPU idle was launched just then; the others as early as a host could.
void estimate_calls(std::vector<HostEvent>& events) {
  Duration host = events.front().operation->ran.start - usual_launch;
  Duration busy_until = host;
  for (HostEvent& event : events) {
    const Interval ran = event.operation->ran;
    const bool was_queued = ran.start - busy_until <= queued_gap;
    host = std::max(host, was_queued ? std::min(ran.start, host + usual_launch) : ran.start);
    event.blocks = host_waits_for(*event.operation, Kind::submit);
    event.call = {host, event.blocks ? std::max(host, ran.end) : host};
    event.held = {};
    host = event.call.end;
    busy_until = std::max(busy_until, ran.end);
  }
}

void add_waits(std::vector<HostEvent>& events, const Trace& trace, TracedTenant tenant) {
  const ByCorrelation details(trace.waits, tenant);
  for (const Call& call : trace.calls) {
    if (submits(call.kind) || !tenant.may_be(call.process)) continue;
    events.push_back({.call = call.took,
                      .detail = details.find(call.correlation),
                      .correlation = call.correlation,
                      .kind = call.kind,
                      .blocks = waits_for_gpu(call.kind)});
  }
}

void mark_graphs(std::vector<HostEvent>& events) {
  for (std::size_t index = 1; index < events.size(); ++index) {
    HostEvent& before = events[index - 1];
    HostEvent& event = events[index];
    if (before.operation == nullptr || event.operation == nullptr) continue;
    if (event.correlation == uncorrelated || event.correlation != before.correlation) continue;
    before.in_graph = event.in_graph = true;
    before.blocks = event.blocks = false;
  }
}

}  // namespace

WorkingClock::WorkingClock(std::vector<Interval> blocked) {
  std::ranges::sort(blocked, {}, &Interval::start);
  Duration total{};
  for (Interval interval : blocked) {
    if (!blocked_.empty()) interval.start = std::max(interval.start, blocked_.back().end);
    if (interval.end <= interval.start) continue;
    total += interval.length();
    blocked_.push_back(interval);
    blocked_through_.push_back(total);
  }
}

Duration WorkingClock::worked(Duration from, Duration to) const {
  if (to <= from) return {};
  return to - from - (blocked_before(to) - blocked_before(from));
}

Duration WorkingClock::blocked_before(Duration time) const {
  const auto begun = std::ranges::upper_bound(blocked_, time, {}, &Interval::start) - blocked_.begin();
  if (begun == 0) return {};
  return blocked_through_[begun - 1] - std::max(blocked_[begun - 1].end - time, Duration{});
}

bool shares_device(const Trace& trace, TracedTenant tenant) {
  return std::ranges::any_of(trace.operations, [&](const Operation& operation) {
    return operation.device == tenant.device && !tenant.may_be(operation.process);
  });
}

HostTimeline host_timeline_of(const Trace& trace, TracedTenant tenant) {
  HostTimeline timeline{.events = operations_of(trace, tenant)};
  std::vector<HostEvent>& events = timeline.events;
  std::vector<Interval> blocked;
  timeline.has_calls = attach_calls(timeline, ByCorrelation(trace.calls, tenant));
  timeline.shows_waits = timeline.has_calls && !trace.omits_waits;
  if (timeline.has_calls) {
    add_waits(events, trace, tenant);
    std::ranges::stable_sort(events, {}, [](const HostEvent& event) { return event.call.end; });
    merge_polling(events);
    drop_waits_of_side_threads(events);
    mark_graphs(events);
    find_held_operations(events, shares_device(trace, tenant));
    end_waits_with_the_gpu(events, timeline.inherited_until);
    blocked = blocked_in_launches(events);
    for (const Stall& stall : trace.stalls) {
      if (tenant.may_be(stall.process)) blocked.push_back(stall.held);
    }
  } else {
    estimate_calls(events);
  }
  for (const HostEvent& event : events) {
    if (event.blocks) blocked.push_back(event.call);
  }
  timeline.clock = WorkingClock(std::move(blocked));
  return timeline;
}

}  // namespace cotenant::importers
