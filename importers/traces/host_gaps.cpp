#include "importers/traces/host_gaps.hpp"

#include <algorithm>
#include <map>

#include "importers/traces/median.hpp"

namespace cotenant::importers {
namespace {

// From this many like requests on, a rare long gap has its true weight, and is the service's own tail.
constexpr std::size_t enough_for_a_tail = 100;

std::size_t first_operation(const TimedRequest& request) {
  const auto submits = [](const HostEvent& event) { return event.operation != nullptr; };
  return std::ranges::find_if(request.events, submits) - request.events.begin();
}

// From the first submission until host and GPU are done.
Duration length_of(const TimedRequest& request) {
  Duration end = request.events.back().call.end;
  for (const HostEvent& event : request.events) {
    if (event.operation != nullptr) end = std::max(end, event.operation->ran.end);
  }
  return end - request.events[first_operation(request)].call.end;
}

void time_gaps(TimedRequest& timed, const TracedRequest& request, const WorkingClock& clock) {
  Duration last = request.begin.value_or(timed.events.front().call.start);
  for (const HostEvent& event : timed.events) {
    timed.gaps.push_back(clock.worked(last, event.call.end));
    timed.holds.push_back(event.held_by_others ? Duration{} : event.held);
    last = std::max(last, event.call.end);
    if (timed.holds.back() > Duration{}) last = std::max(last, event.operation->ran.start);
  }
  timed.gaps.push_back(clock.worked(last, request.end));
}

// `backlog_until` is when the operations submitted before the request ended.
void bound_latency(TimedRequest& timed, Duration host_end, Duration backlog_until,
                   const WorkingClock& clock) {
  const Interval first_call = timed.events.front().call;
  Duration end = host_end;
  Duration stalled = host_end - first_call.start - clock.worked(first_call.start, host_end);
  Duration behind_others = std::max(backlog_until, first_call.start) - first_call.start;
  for (const HostEvent& event : timed.events) {
    if (event.operation != nullptr) end = std::max(end, event.operation->ran.end);
    if (event.blocks) stalled -= event.call.length();
    if (event.held_by_others) behind_others += event.held;
  }
  timed.most = end - first_call.start - clock.worked(first_call.start, first_call.end);
  timed.least = timed.most - behind_others - std::max(stalled, Duration{});
}

void mend(const std::vector<TimedRequest*>& group, std::vector<Duration> TimedRequest::* times,
          const TimedRequest& first_of_all) {
  for (std::size_t position = 0; position < (group.front()->*times).size(); ++position) {
    std::vector<Duration> peers;
    peers.reserve(group.size());
    for (const TimedRequest* request : group) peers.push_back((request->*times)[position]);
    const Duration usual = median_of(std::move(peers));
    for (TimedRequest* request : group) {
      if (group.size() >= enough_for_a_tail && request != &first_of_all) continue;
      Duration& time = (request->*times)[position];
      if ((time - 500us) / 4 <= usual) continue;
      if (&time != &request->gaps.front()) request->least -= time - usual;
      time = usual;
    }
  }
}

}  // namespace

std::vector<TimedRequest> time_requests(const TracedRequests& requests, const HostTimeline& timeline) {
  std::vector<TimedRequest> timed;
  std::vector<Duration> leads;
  const HostEvent* earlier = timeline.events.data();
  Duration backlog_until = timeline.inherited_until;
  for (const TracedRequest& request : requests) {
    TimedRequest& entry = timed.emplace_back(TimedRequest{.events = request.events});
    // Waits and events before the first operation have nothing to act on; their time goes to that operation.
    entry.events = entry.events.subspan(first_operation(entry));
    for (; earlier < entry.events.data(); ++earlier) {
      if (earlier->operation != nullptr) backlog_until = std::max(backlog_until, earlier->operation->ran.end);
    }
    time_gaps(entry, request, timeline.clock);
    bound_latency(entry, request.end, backlog_until, timeline.clock);
    if (request.begin) leads.push_back(entry.gaps.front());
  }
  const Duration usual_lead = median_of(std::move(leads));
  for (std::size_t index = 0; index < requests.size(); ++index) {
    Duration& lead = timed[index].gaps.front();
    if (!requests[index].begin) lead = std::max(lead, usual_lead);
  }
  return timed;
}

Duration remove_idle_time(std::vector<TimedRequest>& requests, std::optional<Duration> solo_latency) {
  std::vector<Duration> lengths;
  std::vector<Duration> leads;
  for (const TimedRequest& request : requests) {
    lengths.push_back(length_of(request));
    leads.push_back(request.gaps.front());
  }
  const Duration length = median_of(std::move(lengths));
  const Duration longest_work = std::max<Duration>(500us, length / 4);
  const Duration shortest = std::ranges::min(leads);
  Duration work = shortest <= longest_work ? shortest : usual_launch;
  if (solo_latency) work = std::max(work, std::min(*solo_latency - length, median_of(leads)));

  std::vector<Duration> removed;
  for (TimedRequest& request : requests) {
    Duration& lead = request.gaps.front();
    // The first call is work however long it takes, as a graph's launch may.
    const Duration call = std::min(lead, request.events.front().call.length());
    removed.push_back(lead - call > longest_work ? lead - std::clamp(work, call, lead) : Duration{});
    lead -= removed.back();
  }
  return median_of(std::move(removed));
}

void remove_outliers(std::vector<TimedRequest>& requests) {
  std::map<std::pair<std::uint64_t, std::size_t>, std::vector<TimedRequest*>> alike;
  for (TimedRequest& request : requests) {
    alike[{TracedRequest{request.events}.signature(), request.gaps.size()}].push_back(&request);
  }
  for (const auto& [key, group] : alike) {
    if (group.size() < 2) continue;
    mend(group, &TimedRequest::gaps, requests.front());
    mend(group, &TimedRequest::holds, requests.front());
  }
}

}  // namespace cotenant::importers
