#include "importers/traces/split/split_by_pattern.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include "importers/traces/median.hpp"
#include "importers/traces/split/repetition.hpp"
#include "importers/traces/split/split_evidence.hpp"

namespace cotenant::importers {
namespace {

// Places where a request might begin: indices into the timeline's events, and the pause before each.
struct Cut {
  std::size_t event = 0;
  Duration pause{};
};
using Cuts = std::vector<Cut>;

TracedRequest between(const HostTimeline& timeline, const Cuts& cuts, std::size_t first, std::size_t last) {
  const std::size_t begin = cuts[first].event;
  const std::size_t end = last < cuts.size() ? cuts[last].event : timeline.events.size();
  TracedRequest request{.events = std::span(timeline.events).subspan(begin, end - begin)};
  // What the program does after its last wait, as it shuts down, is no part of a request.
  while (request.events.size() > 1 && request.events.back().operation == nullptr &&
         request.events[request.events.size() - 2].blocks) {
    request.events = request.events.first(request.events.size() - 1);
  }
  if (begin > 0) request.begin = request.events.front().call.start - cuts[first].pause;
  request.end = request.events.back().call.end;
  return request;
}

TracedRequests at_every(const HostTimeline& timeline, const Cuts& cuts) {
  TracedRequests requests;
  for (std::size_t cut = 0; cut < cuts.size(); ++cut)
    requests.push_back(between(timeline, cuts, cut, cut + 1));
  return requests;
}

// The typical pause before each place in the cycle.
std::vector<Duration> pauses_in(Repetition cycle, const Cuts& cuts) {
  std::vector<Duration> typical;
  for (std::size_t phase = 0; phase < cycle.period; ++phase) {
    std::vector<Duration> pauses;
    for (std::size_t cut = cycle.begin + phase; cut < cycle.end; cut += cycle.period) {
      if (cut > 0) pauses.push_back(cuts[cut].pause);
    }
    typical.push_back(median_of(std::move(pauses)));
  }
  return typical;
}

bool fills_exactly(Repetition cycle, const Cuts& cuts) {
  return cycle.period > 0 && cycle.length() == cuts.size() && cycle.length() % cycle.period == 0;
}

// A trace of whole cycles was started between requests. Otherwise they begin after the longest pause.
TracedRequests at_cycle(const HostTimeline& timeline, const Cuts& cuts, Repetition cycle) {
  std::size_t first = cycle.begin;
  if (!fills_exactly(cycle, cuts)) {
    const std::vector<Duration> pauses = pauses_in(cycle, cuts);
    first += std::ranges::max_element(pauses) - pauses.begin();
  }
  TracedRequests requests;
  for (; first + cycle.period <= cycle.end; first += cycle.period) {
    requests.push_back(between(timeline, cuts, first, first + cycle.period));
  }
  return requests;
}

// One cut for each stretch of kernels that a wait ends. Downloads go with the kernels before them, and
// uploads with those after.
Cuts cuts_after_waits(const HostTimeline& timeline) {
  const std::vector<HostEvent>& events = timeline.events;
  // Freeing memory waits too, but ends requests only in a program that never waits on purpose.
  const auto waits_on_purpose = [](const HostEvent& event) {
    return event.blocks && event.kind != Call::Kind::free_memory;
  };
  const bool frees_count = std::ranges::none_of(events, waits_on_purpose);
  Cuts cuts{{}};
  bool has_kernel = false;
  std::optional<std::size_t> wait;
  std::optional<Cut> pending;
  for (std::size_t index = 0; index < events.size(); ++index) {
    const HostEvent& event = events[index];
    if (wait && !pending && event.operation != nullptr && !event.is_download()) {
      pending = Cut{*wait + 1, events[*wait + 1].call.start - events[*wait].call.end};
    }
    if (event.is_kernel()) {
      if (pending) cuts.push_back(*pending);
      has_kernel = true;
      wait.reset();
      pending.reset();
    } else if (has_kernel && !pending && (frees_count ? event.blocks : waits_on_purpose(event))) {
      // A second wait long after the first, as before a timer is started, belongs to the next request.
      const bool is_idle_repeat = wait && event.operation == nullptr && *wait + 1 == index &&
                                  event.call.start - events[*wait].call.end > long_pause;
      if (!is_idle_repeat) wait = index;
    }
  }
  return cuts;
}

// One cut for each kernel, before the copies and memsets that lead up to it, at the longest pause among them.
Cuts cuts_before_kernels(const HostTimeline& timeline, std::optional<TracedStream> only_in = {}) {
  Cuts cuts;
  std::optional<Cut> best;
  Duration busy_until = timeline.events.front().call.start;
  for (std::size_t index = 0; index < timeline.events.size(); ++index) {
    const HostEvent& event = timeline.events[index];
    if (event.operation == nullptr) continue;
    const Duration pause = std::max(event.call.start - busy_until, Duration{});
    busy_until = timeline.has_calls ? event.call.end : std::max(busy_until, event.operation->ran.end);
    if (cuts.empty()) {
      best = Cut{};
    } else if (!event.is_download() && (!best || pause > best->pause)) {
      best = Cut{index, pause};
    }
    if (!event.is_kernel() || (only_in && event.operation->stream != *only_in)) continue;
    cuts.push_back(best.value_or(Cut{index, pause}));
    best.reset();
  }
  return cuts;
}

}  // namespace

TracedRequests split_at_syncs(const HostTimeline& timeline) {
  const Cuts cuts = cuts_after_waits(timeline);
  TracedRequests stretches = at_every(timeline, cuts);
  if (stretches.size() < 2) return stretches;

  // Side streams drift against the main one. Inputs of varying size change which kernels run, but seldom the
  // first after a wait.
  std::vector<std::uint64_t> exact;
  std::vector<std::uint64_t> main_streams;
  std::vector<std::uint64_t> first_kernels;
  for (const TracedRequest& stretch : stretches) {
    const std::vector<std::uint64_t> names = stretch.kernel_names(stretch.main_stream());
    exact.push_back(stretch.signature());
    main_streams.push_back(boost::hash_range(names.begin(), names.end()));
    first_kernels.push_back(names.front());
  }
  for (const auto* tokens : {&exact, &main_streams, &first_kernels}) {
    const Repetition cycle = steady_repetition(*tokens);
    if (2 * cycle.length() <= stretches.size()) continue;
    return cycle.period == 1 ? stretches : at_cycle(timeline, cuts, cycle);
  }
  return stretches;
}

TracedRequests split_by_kernel_cycle(const HostTimeline& timeline) {
  const TracedRequest all{timeline.events};
  for (const auto stream : {std::optional<TracedStream>(), std::optional(all.main_stream())}) {
    const std::vector<std::uint64_t> names = all.kernel_names(stream);
    const Repetition cycle = steady_repetition(names);
    // One kernel launched over and over is as likely one request as many.
    if (cycle.period < 2 || 2 * cycle.length() < names.size()) continue;
    return at_cycle(timeline, cuts_before_kernels(timeline, stream), cycle);
  }
  return {};
}

TracedRequests split_at_long_pauses(const HostTimeline& timeline) {
  Cuts cuts = cuts_before_kernels(timeline);
  std::erase_if(cuts, [&](const Cut& cut) { return cut.event > 0 && cut.pause < long_pause; });
  return at_every(timeline, cuts);
}

TracedRequests split_at_pauses(const HostTimeline& timeline) {
  Cuts cuts = cuts_before_kernels(timeline);
  // A shorter pause counts where it leaves equal requests.
  std::erase_if(cuts, [&](const Cut& cut) { return cut.event > 0 && cut.pause < marked_pause; });
  TracedRequests requests = at_every(timeline, cuts);
  const std::uint64_t usual = requests[requests.size() / 2].signature();
  const auto equal = std::ranges::count(requests, usual, &TracedRequest::signature);
  return equal > 1 && 2 * equal > std::ssize(requests) ? requests : split_at_long_pauses(timeline);
}

}  // namespace cotenant::importers
