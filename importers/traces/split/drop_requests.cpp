#include "importers/traces/split/drop_requests.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <unordered_map>

#include "importers/traces/median.hpp"

namespace cotenant::importers {
namespace {

// Leaves out the warm-up at the start and what the end of the trace cut off: where most requests recur, those
// at either end that do not, and otherwise a first or last one of quite another size.
void drop_odd_ends(SplitResult& split) {
  TracedRequests& requests = split.requests;
  if (requests.size() < 3) return;
  std::vector<std::uint64_t> signatures;
  std::vector<std::size_t> sizes;
  std::unordered_map<std::uint64_t, std::size_t> count;
  for (const TracedRequest& request : requests) {
    ++count[signatures.emplace_back(request.signature())];
    sizes.push_back(request.operations());
  }
  const auto is_unique = [&](std::uint64_t signature) { return count[signature] == 1; };
  const bool regular = 2 * std::ranges::count_if(signatures, is_unique) <= std::ssize(signatures);
  const std::size_t usual = median_of(sizes);
  const auto is_odd = [&](std::size_t index) {
    if (!is_unique(signatures[index])) return false;
    const bool outermost = index == 0 || index + 1 == requests.size();
    // The user vouches for a marked request, unless the profiler's start or stop cut into it.
    if (split.is_marked()) return outermost && regular && (index == 0 || sizes[index] < usual);
    return regular || (outermost && (2 * sizes[index] < usual || sizes[index] > 2 * usual));
  };

  std::size_t first = 0;
  std::size_t last = requests.size();
  while (first + 1 < last && is_odd(first)) ++first;
  while (first + 1 < last && is_odd(last - 1)) --last;
  split.dropped += requests.size() - (last - first);
  requests = TracedRequests(&requests[first], requests.data() + last);
}

// A first request loads modules and tunes kernels. One with its like later on is mended instead.
void drop_slow_start(SplitResult& split) {
  TracedRequests& requests = split.requests;
  if (requests.size() < 2) return;
  const auto time_per_kernel = [](const TracedRequest& request) {
    const auto first = std::ranges::find_if(request.events, &HostEvent::is_kernel);
    return (request.events.back().call.end - first->call.start) /
           static_cast<std::int64_t>(request.kernels());
  };
  std::vector<Duration> later(requests.size() - 1);
  std::transform(requests.begin() + 1, requests.end(), later.begin(), time_per_kernel);
  if (time_per_kernel(requests.front()) / 5 <= median_of(std::move(later))) return;
  if (std::ranges::count(requests, requests.front().signature(), &TracedRequest::signature) > 1) return;
  requests.erase(requests.begin());
  ++split.dropped;
}

// The first request may be only the end of one like its neighbour, and the last only the beginning.
void drop_fragments(SplitResult& split) {
  TracedRequests& requests = split.requests;
  if (requests.size() < 2 || split.is_marked()) return;
  const std::size_t before = requests.size();
  const auto last = requests.back().kernel_names();
  if (const auto whole = requests[before - 2].kernel_names();
      whole != last && boost::starts_with(whole, last)) {
    requests.pop_back();
  }
  const auto first = requests.front().kernel_names();
  if (requests.size() > 1) {
    const auto whole = requests[1].kernel_names();
    if (whole != first && boost::ends_with(whole, first)) requests.erase(requests.begin());
  }
  split.dropped += before - requests.size();
}

}  // namespace

std::size_t drop_strays(TracedRequests& bursts) {
  const Duration slight =
      TracedRequest{{bursts.front().events.begin(), bursts.back().events.end()}}.kernel_time() / 50;
  const auto works = [&](const TracedRequest& burst) { return burst.kernel_time() > slight; };
  auto first = std::ranges::find_if(bursts, works);
  if (first == bursts.end()) return 0;
  auto last = std::find_if(bursts.rbegin(), bursts.rend(), works).base();
  const Duration length = last[-1].on_gpu().end - first->on_gpu().start;
  const auto follows_closely = [&](auto burst) {
    return burst->on_gpu().start - burst[-1].on_gpu().end < length;
  };
  while (first != bursts.begin() && follows_closely(first)) --first;
  while (last != bursts.end() && follows_closely(last)) ++last;
  const std::size_t before = bursts.size();
  bursts = TracedRequests(first, last);
  return before - bursts.size();
}

void drop_warm_up_and_partial(SplitResult& split) {
  drop_odd_ends(split);
  drop_fragments(split);
  drop_slow_start(split);
}

}  // namespace cotenant::importers
