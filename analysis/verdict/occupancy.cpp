#include "analysis/verdict/occupancy.hpp"

#include <algorithm>

namespace cotenant::analysis {

Occupancy::Occupancy(std::size_t replicas, Instant count_from, Instant count_until, bool shared_context)
    : count_from_(count_from),
      count_until_(count_until),
      shared_context_(shared_context),
      replicas_(replicas) {}

Occupancy::Entry Occupancy::enter(const Stretch& stretch) {
  advance(stretch.begin);
  Entry entry{.vacant = running_.empty(), .last = last_, .ready = stretch.ready};
  const Instant another_left = last_.replica == stretch.replica ? last_of_another_ : last_.time;
  const bool another_has_run = another_left > stretch.ready;
  const bool another_runs = holders_.size() > (replicas_[stretch.replica].running > 0 ? 1U : 0U);
  if (another_runs && !another_has_run && stretch.begin - stretch.ready <= launch_latency_bound) {
    entry.ready = stretch.begin;
  }
  entry.waited =
      (entry.ready < stretch.begin && (another_runs || another_has_run)) || stretch.crowded_out > 0s;

  if (entry.vacant) {
    close_gap(stretch);
  } else {
    close_segment(stretch.begin);
  }
  if (replicas_[stretch.replica].running++ == 0) holders_.push_back(stretch.replica);
  running_.push_back({.replica = stretch.replica, .time = stretch.end, .preempted = stretch.preempted});
  for (std::size_t at = running_.size() - 1; at > 0 && running_[at - 1].time < running_[at].time; --at) {
    std::swap(running_[at - 1], running_[at]);
  }
  return entry;
}

void Occupancy::advance(Instant time) {
  while (!running_.empty() && running_.back().time <= time) {
    close_segment(running_.back().time);
    depart(running_.back());
    running_.pop_back();
  }
}

void Occupancy::depart(const Departure& departure) {
  if (--replicas_[departure.replica].running == 0) {
    *std::ranges::find(holders_, departure.replica) = holders_.back();
    holders_.pop_back();
  }
  // Of a context's streams, one may end its kernel while another's is being saved.
  const bool left_together =
      last_.replica == departure.replica && departure.time - last_.time <= launch_latency_bound;
  const bool preempted = departure.preempted || (left_together && last_.preempted);
  if (last_.replica != departure.replica) last_of_another_ = last_.time;
  last_ = {.replica = departure.replica, .time = departure.time, .preempted = preempted};
}

void Occupancy::close_segment(Instant end) {
  if (end <= now_) return;
  const Duration counted = std::max(std::min(end, count_until_) - std::max(now_, count_from_), Duration{});
  busy_ += end - now_;
  if (holders_.size() == 1) {
    segments_.push_back(
        {.begin = now_, .end = end, .kind = Segment::Kind::running, .holder = holders_.front()});
    replicas_[holders_.front()].held += counted;
  } else {
    segments_.push_back({.begin = now_,
                         .end = end,
                         .kind = Segment::Kind::shared,
                         .sharer_count = static_cast<std::uint16_t>(holders_.size()),
                         .first_sharer = forgotten_sharers_ + sharers_.size()});
    sharers_.insert(sharers_.end(), holders_.begin(), holders_.end());
    overlap_ += end - now_;
    const Duration each = counted / std::ssize(holders_);
    for (const ReplicaIndex holder : holders_) replicas_[holder].held += each;
  }
  now_ = end;
}

void Occupancy::close_gap(const Stretch& next) {
  if (next.begin <= now_) return;
  using enum Segment::Kind;
  Segment::Kind kind = idle;
  if (last_.replica == next.replica) {
    kind = last_.preempted || next.ready <= now_ ? interrupted : relaunching;
  } else if (next.begin - now_ <= kernel_gap_bound) {
    // Kernels of one context, or of one MPS server, need no switch to follow each other.
    kind = relaunching;
  } else if (last_.replica != nobody && (last_.preempted || next.begin - next.ready > launch_latency_bound)) {
    kind = shared_context_ ? interrupted : switching;
  }
  segments_.push_back({.begin = now_, .end = next.begin, .kind = kind, .holder = last_.replica});
  now_ = next.begin;
}

void Occupancy::forget_before(Instant time) {
  const auto kept = std::ranges::upper_bound(segments_, time, {}, &Segment::end);
  std::size_t sharers = 0;
  if (!sharers_.empty()) {
    for (const Segment& segment : std::span(segments_.begin(), kept)) sharers += segment.sharer_count;
  }
  forgotten_ += kept - segments_.begin();
  forgotten_sharers_ += sharers;
  segments_.erase(segments_.begin(), kept);
  sharers_.erase(sharers_.begin(), sharers_.begin() + static_cast<std::ptrdiff_t>(sharers));
}

}  // namespace cotenant::analysis
