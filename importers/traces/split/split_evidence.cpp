#include "importers/traces/split/split_evidence.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>

#include "importers/traces/median.hpp"

namespace cotenant::importers {
namespace {

// The layers of eager transformers in public traces launch 15 to 120 kernels.
constexpr std::size_t longer_than_a_layer = 128;
constexpr std::size_t many_pieces = 8;
// A host that runs ahead of a busy GPU leaves it no pause this long, unless it has waited for it.
constexpr Duration drained_queue = 15us;

Duration pause_before(const TracedRequests& pieces, std::size_t index) {
  return pieces[index].on_gpu().start - pieces[index - 1].on_gpu().end;
}

// Whether each piece begins or ends with the same kernel as another of about its size, or as many others.
std::vector<bool> have_their_like(const TracedRequests& pieces) {
  std::map<std::pair<bool, NameId>, std::multimap<std::size_t, std::size_t>> groups;
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    auto kernels = pieces[index].events | std::views::filter(&HostEvent::is_kernel);
    const std::size_t size = pieces[index].kernels();
    groups[{false, kernels.front().operation->name}].emplace(size, index);
    groups[{true, kernels.back().operation->name}].emplace(size, index);
  }
  std::vector<bool> alike(pieces.size());
  for (const auto& [key, by_size] : groups) {
    for (auto smaller = by_size.begin(), larger = std::next(smaller); larger != by_size.end();
         ++smaller, ++larger) {
      if (by_size.size() < many_pieces && larger->first > 2 * smaller->first) continue;
      alike[smaller->second] = alike[larger->second] = true;
    }
  }
  return alike;
}

// A program starts up in fits and starts, and may do any amount of work meanwhile.
bool pauses_long_within(std::span<const HostEvent> events) {
  std::optional<Duration> busy_until;
  for (const HostEvent& event : events) {
    if (event.operation == nullptr) continue;
    const Interval ran = event.operation->ran;
    if (busy_until && ran.start - *busy_until >= long_pause) return true;
    busy_until = std::max(busy_until.value_or(ran.end), ran.end);
  }
  return false;
}

// None where most of the GPU's work lies in pieces that resemble others.
std::optional<Pieces> unless_alike(const TracedRequests& pieces) {
  const std::vector<bool> alike = have_their_like(pieces);
  const bool several_alike = std::ranges::count(alike, true) > 2;
  const auto first = static_cast<std::size_t>(std::ranges::find(alike, true) - alike.begin());
  const bool starts_up = several_alike && first > 0 &&
                         (pause_before(pieces, first) >= long_pause ||
                          pauses_long_within({pieces.front().events.begin(), pieces[first].events.begin()}));
  double balance = 0;
  for (std::size_t index = starts_up ? first : 0; index < pieces.size(); ++index) {
    balance += to_seconds(pieces[index].kernel_time()) * (alike[index] ? 1 : -1);
  }
  if (balance >= 0 && first < pieces.size()) return std::nullopt;
  return several_alike ? Pieces::unclear : Pieces::phases;
}

// Whether a kernel with none of these names comes before any long pause does. The events lead away from
// `edge`, forwards or backwards.
bool reaches_other_kernel(auto events, Interval edge, const std::set<NameId>& names) {
  for (const HostEvent& event : events) {
    if (event.operation == nullptr) continue;
    const Interval ran = event.operation->ran;
    if (std::max(ran.start - edge.end, edge.start - ran.end) >= long_pause) return false;
    if (event.is_kernel() && !names.contains(event.operation->name)) return true;
    edge = {std::min(edge.start, ran.start), std::max(edge.end, ran.end)};
  }
  return false;
}

// The stretch from the first to the last of what recurs, and the names of its kernels.
struct Recurring {
  TracedRequest stretch;
  std::set<NameId> names;
};

// Pieces that recur whole, or failing that, kernels that run in several.
Recurring recurring_in(const TracedRequests& pieces) {
  std::unordered_map<std::uint64_t, int> count;
  std::unordered_map<std::uint64_t, std::set<const TracedRequest*>> users;
  for (const TracedRequest& piece : pieces) ++count[piece.signature()];
  const bool any_whole = count.size() < pieces.size();
  for (const TracedRequest& piece : pieces) {
    if (any_whole) break;
    for (const std::uint64_t name : piece.kernel_names()) users[name].insert(&piece);
  }
  Recurring found;
  for (const TracedRequest& piece : pieces) {
    if (any_whole && count[piece.signature()] == 1) continue;
    for (const HostEvent& event : piece.events) {
      if (!event.is_kernel()) continue;
      if (!any_whole && users[static_cast<std::uint64_t>(event.operation->name)].size() == 1) continue;
      found.stretch.events = {found.names.empty() ? &event : found.stretch.events.data(), &event + 1};
      found.names.insert(event.operation->name);
    }
  }
  return found;
}

// At how many of its two ends what recurs runs straight into other kernels, as a model's layers do into its
// embedding and its head.
int framed_ends(const TracedRequests& pieces, const HostTimeline& timeline) {
  const auto [stretch, names] = recurring_in(pieces);
  if (names.empty()) return 0;
  const HostEvent* begin = timeline.events.data();
  const std::span before(begin, stretch.events.data());
  const std::span after(&stretch.events.back() + 1, begin + timeline.events.size());
  // Other inputs make a request run other kernels, but it still begins as the rest do.
  const bool begins_alike = std::ranges::find_if(timeline.events, &HostEvent::is_kernel)->operation->name ==
                            stretch.events.front().operation->name;
  const bool led_into =
      !begins_alike && reaches_other_kernel(before | std::views::reverse, stretch.on_gpu(), names);
  const bool led_out = reaches_other_kernel(after, stretch.on_gpu(), names);
  return (led_into ? 1 : 0) + (led_out ? 1 : 0);
}

bool hands_back_results(const TracedRequest& piece) {
  return std::ranges::any_of(piece.events,
                             [](const HostEvent& event) { return event.blocks || event.is_download(); });
}

}  // namespace

Pieces judge_pieces(const TracedRequests& pieces, const HostTimeline& timeline) {
  if (const auto verdict = unless_alike(pieces)) return *verdict;
  std::vector<Duration> pauses;
  for (std::size_t index = 1; index < pieces.size(); ++index) pauses.push_back(pause_before(pieces, index));
  const Duration pause = median_of(std::move(pauses));
  if (pause >= long_pause) return Pieces::requests;

  std::vector<std::size_t> sizes(pieces.size());
  std::ranges::transform(pieces, sizes.begin(), &TracedRequest::kernels);
  const bool stand_alone = 2 * std::ranges::count_if(pieces, hands_back_results) >= std::ssize(pieces) ||
                           median_of(std::move(sizes)) >= longer_than_a_layer;
  const TracedRequest& middle = pieces[pieces.size() / 2];
  const bool drains =
      pause >= drained_queue && middle.kernel_time() >= scaled(middle.on_gpu().length() + pause, 0.9);
  const bool may_wait = !timeline.shows_waits && (pause >= marked_pause || drains);
  const int framed = framed_ends(pieces, timeline);
  if (stand_alone) return framed == 2 ? Pieces::unclear : Pieces::requests;
  if (may_wait) return framed > 0 ? Pieces::unclear : Pieces::requests;
  return framed > 0 ? Pieces::layers : Pieces::unclear;
}

Pieces judge_pieces(const TracedRequests& pieces, const HostTimeline& timeline,
                    std::optional<Duration> solo_latency) {
  const Pieces verdict = judge_pieces(pieces, timeline);
  if (!solo_latency || verdict == Pieces::phases) return verdict;
  const Duration span = std::max(pieces.back().on_gpu().end - pieces.front().on_gpu().start, Duration{1});
  const double share = ratio(*solo_latency, span);
  const double in_a_request = share * static_cast<double>(pieces.size());
  // The tokens of an answer and the steps of an image end with waits, as requests do.
  if (verdict == Pieces::requests) return in_a_request > 4 ? Pieces::unclear : verdict;
  // A profiler stretches the host's time up to threefold, which can hide the difference among fewer pieces.
  const Duration busy = pieces[pieces.size() / 2].kernel_time() * std::ssize(pieces);
  if (pieces.size() < many_pieces && ratio(*solo_latency, std::max(busy, Duration{1})) > 0.6) return verdict;
  if (in_a_request < 1.5) return Pieces::requests;
  return share > 1.0 / 3 ? Pieces::layers : Pieces::unclear;
}

}  // namespace cotenant::importers
