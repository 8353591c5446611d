#include "orchestrator/programs/turn_inference.hpp"

#include <algorithm>

namespace cotenant {
namespace {

// A context that had a turn without starting or ending a kernel has used a whole slice, of about this length.
constexpr Duration unseen_turn = 2ms;

}  // namespace

void TurnInference::add_span(const ExecutionRecord& span) {
  queued_since_.insert(span.ready);
  sightings_.emplace(span.begin, Sighting{.record = span, .begins = true});
  sightings_.emplace(span.end, Sighting{.record = span});
}

void TurnInference::add_exact(const ExecutionRecord& stretch) {
  sightings_.emplace(stretch.begin, Sighting{.record = stretch, .begins = true, .exact = true});
  sightings_.emplace(stretch.end, Sighting{.record = stretch, .exact = true});
}

Instant TurnInference::advance(Instant time) {
  for (; !sightings_.empty() && sightings_.begin()->first < time; sightings_.erase(sightings_.begin())) {
    see(std::max(sightings_.begin()->first, last_seen_), sightings_.begin()->second);
  }
  for (const auto& [replica, open] : open_) time = std::min(time, open.piece.ready);
  return queued_since_.empty() ? time : std::min(time, *queued_since_.begin());
}

bool TurnInference::holds_back(ReplicaIndex replica) const {
  return std::ranges::any_of(sightings_, [&](const auto& entry) {
    return !entry.second.exact && entry.second.record.replica == replica;
  });
}

void TurnInference::see(Instant time, const Sighting& sighting) {
  const ReplicaIndex replica = sighting.record.replica;
  if (exact_stretches_ == 0) divide_gap(time, replica);
  give_turn(replica, time);
  last_seen_ = time;
  if (sighting.exact) {
    exact_stretches_ += sighting.begins ? 1 : -1;
  } else if (sighting.begins) {
    queued_since_.erase(queued_since_.find(sighting.record.ready));
    Open& open = open_.try_emplace(replica, Open{.piece = sighting.record}).first->second;
    open.piece.last_kernel = sighting.record.last_kernel;
    ++open.kernels;
  } else if (Open& open = open_.at(replica); --open.kernels == 0) {
    open.piece.end = time;
    open.piece.last_kernel = sighting.record.last_kernel;
    sink_->on(open.piece);
    open_.erase(replica);
  }
}

// The holder comes first and `next` last, each if it is in the middle of a kernel. The others who are come
// between, if there is time for a slice each.
void TurnInference::divide_gap(Instant until, ReplicaIndex next) {
  const bool holder_goes_on = open_.contains(holder_);
  const bool next_resumes = open_.contains(next);
  if (holder_ == next && holder_goes_on && open_.size() == 1) return;
  std::vector<ReplicaIndex> others;
  for (const auto& [replica, open] : open_) {
    if (replica != holder_ && replica != next) others.push_back(replica);
  }
  const Duration gap = until - last_seen_;
  if (gap < unseen_turn * std::ssize(others)) others.clear();
  const int seen = (holder_goes_on ? 1 : 0) + (next_resumes ? 1 : 0);
  if (seen == 0 && others.empty()) return;

  const Duration each_other = std::max(unseen_turn, gap / (seen + std::ssize(others)));
  const Duration each_seen = (gap - each_other * std::ssize(others)) / std::max(seen, 1);
  Instant time = last_seen_ + (holder_goes_on ? each_seen : 0ns);
  for (const ReplicaIndex other : others) {
    give_turn(other, time);
    time += each_other;
  }
  if (next_resumes) give_turn(next, time);
}

void TurnInference::give_turn(ReplicaIndex replica, Instant from) {
  if (replica == holder_) return;
  take_turn_away(from);
  holder_ = replica;
  if (const auto open = open_.find(replica); open != open_.end()) open->second.piece.begin = from;
}

void TurnInference::take_turn_away(Instant time) {
  const auto open = open_.find(holder_);
  if (open == open_.end()) return;
  ExecutionRecord piece = open->second.piece;
  piece.end = time;
  piece.preempted = true;
  sink_->on(piece);
  open->second.piece.ready = time;
}

}  // namespace cotenant
