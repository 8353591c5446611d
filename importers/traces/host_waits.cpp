#include "importers/traces/host_waits.hpp"

#include <algorithm>
#include <queue>
#include <set>

#include "importers/traces/median.hpp"

namespace cotenant::importers {
namespace {

using Kind = Call::Kind;

// Queries of one loop follow each other within this; a watchdog's come far more seldom.
constexpr Duration polling_gap = 200us;
// Allocators ask about a few events in a row, without waiting for any.
constexpr std::size_t least_polls = 8;
// A launch blocks at about 1000 queued operations, and sooner with large parameters or copies among them.
constexpr std::size_t deep_queue = 256;
// No plain launch takes this long: the driver was loading a module, or the profiler was starting.
constexpr Duration stalled_launch = 1ms;
// Starting an operation on an idle GPU, and noticing its end, each take less than this.
constexpr Duration usual_delay = 50us;

}  // namespace

void merge_polling(std::vector<HostEvent>& events) {
  Duration busy_until = Duration::min();
  for (std::size_t first = 0, last = 0; first < events.size(); first = ++last) {
    if (const Operation* operation = events[first].operation)
      busy_until = std::max(busy_until, operation->ran.end);
    if (events[first].kind != Kind::query) continue;
    while (last + 1 < events.size() && events[last + 1].kind == Kind::query &&
           events[last + 1].call.start - events[last].call.end < polling_gap) {
      ++last;
    }
    const Interval polled{events[first].call.start, events[last].call.end};
    if (last - first + 1 >= least_polls && polled.start < busy_until && busy_until <= polled.end) {
      events[last] = {.call = polled, .kind = Kind::sync_device, .blocks = true};
    }
  }
  std::erase_if(events, [](const HostEvent& event) { return event.kind == Kind::query; });
}

void drop_waits_of_side_threads(std::vector<HostEvent>& events) {
  Duration last_submission = Duration::min();
  for (HostEvent& event : events) {
    if (last_submission > event.call.start) event.blocks = false;
    if (event.operation != nullptr) last_submission = std::max(last_submission, event.call.start);
  }
  std::erase_if(events, [](const HostEvent& event) { return !event.blocks && waits_for_gpu(event.kind); });
}

void find_held_operations(std::vector<HostEvent>& events, bool shares_device) {
  // Until a stream has run something, or the host has waited for all, earlier work may be queued in it.
  std::set<TracedStream> running;
  bool drained = false;
  for (HostEvent& event : events) {
    drained = drained || event.kind == Kind::sync_device;
    if (event.operation == nullptr) continue;
    const Duration submitted = event.blocks ? event.call.start : event.call.end;
    event.held = std::min(event.held, event.operation->ran.start - submitted);
    if (event.held <= usual_delay) event.held = {};
    const bool is_first = running.insert(event.operation->stream).second;
    event.held_by_others = event.held_by_others || shares_device || (is_first && !drained);
  }
}

void end_waits_with_the_gpu(std::vector<HostEvent>& events, Duration inherited_until) {
  Duration busy_until = Duration::min();
  Duration last_return = Duration::min();
  for (HostEvent& event : events) {
    if (event.operation != nullptr) busy_until = std::max(busy_until, event.operation->ran.end);
    // A wait before the first operation is for work that the trace does not show.
    if (event.blocks && busy_until != Duration::min()) {
      const Duration done = std::max({event.call.start, busy_until, inherited_until, last_return});
      if (event.call.end - done > 2 * usual_delay) event.call.end = done + usual_launch;
    }
    last_return = event.call.end;
  }
}

std::vector<Interval> blocked_in_launches(const std::vector<HostEvent>& events) {
  std::vector<Interval> suspects;
  std::vector<Duration> costs;
  std::priority_queue<Duration, std::vector<Duration>, std::greater<>> queued_until;
  for (const HostEvent& event : events) {
    if (event.operation == nullptr) continue;
    while (!queued_until.empty() && queued_until.top() <= event.call.start) queued_until.pop();
    if (!event.in_graph && !event.blocks) {
      if (queued_until.size() >= deep_queue || event.call.length() > stalled_launch) {
        suspects.push_back(event.call);
      } else {
        costs.push_back(event.call.length());
      }
    }
    queued_until.push(event.operation->ran.end);
  }
  const Duration usual = costs.empty() ? usual_launch : median_of(std::move(costs));
  std::erase_if(suspects, [&](Interval call) { return call.length() <= 2 * usual; });
  for (Interval& call : suspects) call.start += usual;
  return suspects;
}

}  // namespace cotenant::importers
