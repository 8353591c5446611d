#include "importers/traces/split/split_requests.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/readable.hpp"
#include "importers/io/input_file.hpp"
#include "importers/traces/split/drop_requests.hpp"
#include "importers/traces/split/repetition.hpp"
#include "importers/traces/split/split_by_pattern.hpp"
#include "importers/traces/split/split_by_ranges.hpp"
#include "importers/traces/split/split_evidence.hpp"

namespace cotenant::importers {
namespace {

using Method = SplitResult::Method;

constexpr std::string_view profiler_step = "ProfilerStep";
constexpr std::string_view request_mark = "request";

// The trace ends with the kernels that it begins with, so it was cut out of a loop. Two rounds or more are no
// news where they are known to be layers, and one kernel launched over and over is no loop.
bool begins_again(const TracedRequest& all, bool has_layers) {
  constexpr std::size_t beyond_chance = 4;
  const std::vector<std::uint64_t> names = all.kernel_names();
  const std::size_t overlap = overlap_of_ends(names);
  const std::size_t too_much = has_layers ? names.size() / 2 : names.size() - 1;
  return overlap >= std::max(beyond_chance, names.size() / 10) && overlap < too_much;
}

class Splitter {
 public:
  Splitter(const Trace& trace, TracedTenant tenant, const HostTimeline& timeline, const TraceSource& source)
      : trace_(&trace), tenant_(tenant), timeline_(&timeline), source_(&source) {}

  [[nodiscard]] SplitResult split() const {
    const TraceSource& source = *source_;
    using Split = TraceSource::Split;
    if (source.split == Split::none) return whole();
    if (source.split == Split::sync) return unmarked(true).split;
    if (source.split == Split::step) return required(profiler_step);
    if (!source.range.empty()) return required(source.range);
    if (source.split == Split::automatic) return automatic();

    if (RangeFamily family = named(request_mark); !family.requests.empty()) return marked(std::move(family));
    std::vector<RangeFamily> families = likely_request_ranges(*trace_, tenant_, *timeline_);
    if (families.empty()) refuse("has no NVTX range or annotation around a kernel launch; split it by sync");
    const auto repeated = std::ranges::find_if(families, [&](const RangeFamily& family) {
      return family.requests.size() > 1 && 2 * family.operations > families.front().operations;
    });
    return marked(std::move(repeated == families.end() ? families.front() : *repeated));
  }

 private:
  struct Reading {
    SplitResult split;
    std::string doubt;  // Why `split` is only a guess. Empty if it is none.
  };

  [[noreturn]] void refuse(const std::string& problem) const {
    throw InputError({.file = trace_->file}, problem);
  }

  [[nodiscard]] RangeFamily named(std::string_view name) const {
    return ranges_named(name, *trace_, tenant_, *timeline_);
  }

  static SplitResult marked(RangeFamily family) {
    return {family.name == profiler_step ? Method::step : Method::nvtx, family.name,
            std::move(family.requests), family.overlapping};
  }

  [[nodiscard]] SplitResult required(std::string_view name) const {
    RangeFamily family = named(name);
    if (!family.requests.empty()) return marked(std::move(family));
    if (family.overlapping > 0) {
      refuse(fmt::format("all its ranges named {} overlap; trace the service with one request at a time",
                         quoted_excerpt(name)));
    }
    std::string others;
    for (const RangeFamily& other : likely_request_ranges(*trace_, tenant_, *timeline_)) {
      others += (others.empty() ? "name one of " : ", ") + quoted_excerpt(other.name);
    }
    refuse(fmt::format("has no range named {} around a kernel launch; {}", quoted_excerpt(name),
                       others.empty() ? "split it by sync" : others + " as the range, or split by sync"));
  }

  [[nodiscard]] SplitResult whole() const {
    const std::vector<HostEvent>& events = timeline_->events;
    const auto submits = [](const HostEvent& event) { return event.operation != nullptr; };
    const std::span span(std::ranges::find_if(events, submits),
                         std::find_if(events.rbegin(), events.rend(), submits).base());
    return {.requests = {{.events = span, .end = span.back().call.end}}};
  }

  // The most telling first.
  [[nodiscard]] std::vector<SplitResult> candidates() const {
    std::vector<SplitResult> found{
        {.method = Method::kernel_cycle, .requests = split_by_kernel_cycle(*timeline_)}};
    found.insert(timeline_->shows_waits ? found.begin() : found.end(),
                 {.method = Method::sync, .requests = split_at_syncs(*timeline_)});
    if (!timeline_->shows_waits)
      found.push_back({.method = Method::pauses, .requests = split_at_pauses(*timeline_)});
    std::erase_if(found, [](const SplitResult& split) { return split.requests.size() < 2; });
    return found;
  }

  [[nodiscard]] Reading unmarked(bool user_vouches) const {
    std::string doubt;
    std::optional<std::size_t> layers;
    for (SplitResult& candidate : candidates()) {
      const std::size_t count = candidate.requests.size();
      // What divides a trace more finely than its layers do cannot have found its requests.
      if (layers && count >= *layers) continue;
      const Pieces pieces = judge_pieces(candidate.requests, *timeline_, source_->solo_latency);
      const bool vouched = user_vouches && (pieces != Pieces::layers || candidate.method == Method::sync);
      if (pieces == Pieces::requests || vouched) return {.split = std::move(candidate)};
      if (pieces != Pieces::phases) layers = count;
      if (pieces == Pieces::unclear) doubt = doubt_about(candidate.requests);
    }
    SplitResult one = as_one_request();
    if (doubt.empty()) doubt = doubt_about_one(one.requests.front(), layers.has_value());
    return {std::move(one), doubt};
  }

  [[nodiscard]] SplitResult as_one_request() const {
    TracedRequests bursts = split_at_long_pauses(*timeline_);
    if (const std::size_t strays = drop_strays(bursts); strays > 0) {
      const std::span kept(bursts.front().events.begin(), bursts.back().events.end());
      return {.requests = {{.events = kept, .end = bursts.back().end}}, .dropped = strays};
    }
    TracedRequests stretches = split_at_syncs(*timeline_);
    return stretches.size() > 1 ? whole() : SplitResult{.requests = std::move(stretches)};
  }

  [[nodiscard]] std::string doubt_about(const TracedRequests& pieces) const {
    const TracedRequest& piece = pieces[pieces.size() / 2];
    const std::string against =
        source_->solo_latency ? ", and the solo latency is " + readable(*source_->solo_latency) : "";
    return fmt::format(
        "falls into {} parts of about {} and {}{}. They may be requests, or the layers or steps of one. If "
        "each is a request, set the split to sync; if the trace is one request, set it to none",
        pieces.size(), counted(static_cast<std::int64_t>(piece.kernels()), "kernel"),
        readable(piece.on_gpu().length()), against);
  }

  [[nodiscard]] std::string doubt_about_one(const TracedRequest& all, bool has_layers) const {
    if (begins_again(all, has_layers)) {
      return "ends with the kernels that it begins with, so it seems to hold a part of a second request. If "
             "it "
             "is exactly one request, set the split to none";
    }
    const Duration busy = std::min(all.kernel_time(), all.on_gpu().length());
    if (!source_->solo_latency || *source_->solo_latency >= busy / 2) return {};
    return fmt::format(
        "shows no boundary between requests, yet its kernels take {}, far more than the solo latency of {}. "
        "If "
        "it is one request, set the split to none",
        readable(busy), readable(*source_->solo_latency));
  }

  // Ranges around a part of each request leave work between them; those around layers are too many.
  [[nodiscard]] bool marks_requests(const RangeFamily& family, const SplitResult& found) const {
    const std::size_t all = TracedRequest{timeline_->events}.operations();
    if (family.requests.size() < 2 || 2 * family.operations < all) return false;
    const std::span covered(family.requests.front().events.begin(), family.requests.back().events.end());
    if (TracedRequest{covered}.operations() != family.operations) return false;

    const Pieces pieces = judge_pieces(family.requests, *timeline_);
    const bool only_clue = found.requests.size() == 1 && family.operations == all;
    if (only_clue) return pieces != Pieces::phases;
    const bool each_waits = std::ranges::all_of(family.requests, [](const TracedRequest& request) {
      return std::ranges::any_of(request.events, &HostEvent::blocks);
    });
    const bool as_many = family.requests.size() <= found.requests.size() + 2;
    return (as_many && found.requests.size() > 1) || ((as_many || each_waits) && pieces == Pieces::requests);
  }

  [[nodiscard]] SplitResult automatic() const {
    for (const std::string_view name :
         {request_mark, profiler_step, std::string_view(trace_->request_range)}) {
      if (name.empty()) continue;
      if (RangeFamily family = named(name); !family.requests.empty()) return marked(std::move(family));
    }
    Reading found = unmarked(false);
    for (RangeFamily& family : likely_request_ranges(*trace_, tenant_, *timeline_)) {
      if (marks_requests(family, found.split)) return marked(std::move(family));
    }
    if (!found.doubt.empty()) {
      refuse(found.doubt + ". Better, trace at least four whole requests, each in a range named 'request'");
    }
    return std::move(found.split);
  }

  const Trace* trace_;
  TracedTenant tenant_;
  const HostTimeline* timeline_;
  const TraceSource* source_;
};

}  // namespace

SplitResult split_requests(const Trace& trace, TracedTenant tenant, const HostTimeline& timeline,
                           const TraceSource& source) {
  SplitResult split = Splitter(trace, tenant, timeline, source).split();
  drop_warm_up_and_partial(split);
  return split;
}

}  // namespace cotenant::importers
