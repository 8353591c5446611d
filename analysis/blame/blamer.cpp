#include "analysis/blame/blamer.hpp"

#include <algorithm>
#include <ranges>

namespace cotenant::analysis {

Blamer::Blamer(const Roster& roster, const std::vector<Occupancy>& partitions)
    : roster_(&roster),
      partitions_(&partitions),
      instances_(roster.instances()),
      crowding_(roster.tenants()) {
  current_.blame.tenants.resize(roster.tenants());
}

void Blamer::add(const Stretch& stretch) {
  std::vector<Piece>& pieces = instances_[roster_->instance_of(stretch.replica, stretch.instance)].pieces;
  if (stretch.is_copy) {
    copies_.push_back(
        {stretch, copies_.empty() ? stretch.end : std::max(stretch.end, copies_.back().latest_end)});
  } else {
    for (Piece& earlier : std::views::reverse(pieces)) {
      if (std::min(earlier.kernels_ready, earlier.stretch.begin) <= stretch.ready) break;
      earlier.kernels_ready = stretch.ready;
    }
  }
  pieces.push_back(
      {.stretch = stretch,
       .kernels_ready = stretch.is_copy ? stretch.begin : stretch.ready,
       .latest_end = pieces.empty() ? stretch.end : std::max(stretch.end, pieces.back().latest_end),
       .segment = (*partitions_)[(*roster_)[stretch.replica].partition].end_index()});
}

BlamedRequest& Blamer::blame(const RequestRecord& request) {
  current_.request = request;
  Blame& blame = current_.blame;
  blame.own_gpu = blame.own_host = blame.switches = Duration{};
  blame.queue = request.start - request.due;
  std::ranges::fill(blame.tenants, Duration{});
  blame.passed_on.clear();

  auto& [pieces, served] = instances_[roster_->instance_of(request.replica, request.instance)];
  // An LLM server's requests overlap, so this one may have begun before the last.
  if (served > 0 && pieces[served - 1].latest_end > request.start)
    served = std::ranges::upper_bound(pieces, request.start, {}, &Piece::latest_end) - pieces.begin();
  while (served < pieces.size() && pieces[served].stretch.end <= request.start) ++served;
  // Host and device clocks agree only to some microseconds, so a stretch may stick out of its request.
  Instant done = request.start;
  for (const Piece& piece : std::span(pieces).subspan(served)) {
    const Stretch& stretch = piece.stretch;
    if (stretch.begin >= request.end) break;
    if (stretch.begin > done) {
      const Instant kernels_ready = std::max(done, piece.kernels_ready);
      if (stretch.is_copy) blame_copy_wait(stretch, std::max(done, stretch.ready), kernels_ready);
      blame_wait(piece, kernels_ready, stretch.begin);
      done = stretch.begin;
    }
    const Duration ran = std::min(stretch.end, request.end) - done;
    if (ran <= 0s) continue;
    blame.own_gpu += ran;
    if (stretch.crowded_out > 0s) {
      const Duration lost = scaled(stretch.crowded_out, ratio(ran, stretch.end - stretch.begin));
      blame.own_gpu -= blame_crowding(piece, std::min(lost, ran));
    }
    done += ran;
  }
  blame.own_host = current_.latency() - blame.total();
  return current_;
}

void Blamer::blame_wait(const Piece& piece, Instant from, Instant until) {
  if (from >= until) return;
  const Occupancy& partition = (*partitions_)[(*roster_)[piece.stretch.replica].partition];
  std::size_t index = std::max(piece.segment, partition.first_index());
  // A copy begins in the middle of a segment.
  while (index < partition.end_index() && partition.segment(index).begin < until) ++index;
  while (index > partition.first_index()) {
    const Occupancy::Segment& segment = partition.segment(--index);
    if (segment.end <= from) break;
    blame_segment(partition, segment, std::min(segment.end, until) - std::max(segment.begin, from));
  }
}

// Inline, for a wait passes a segment of every other replica: this is most of the analysis.
inline void Blamer::blame_segment(const Occupancy& partition, const Occupancy::Segment& segment,
                                  Duration length) {
  const ReplicaIndex self = current_.request.replica;
  using Kind = Occupancy::Segment::Kind;
  switch (segment.kind) {
    case Kind::running:
      part_for(segment.holder) += length;
      break;
    case Kind::switching:
      current_.blame.switches += length;
      break;
    case Kind::interrupted:
      (segment.holder == self ? current_.blame.own_gpu : part_for(segment.holder)) += length;
      break;
    case Kind::relaunching:
      if (segment.holder != self) part_for(segment.holder) += length;
      break;
    case Kind::shared:
      blame_sharers(partition.sharers_of(segment), length);
      break;
    case Kind::idle:
      break;
  }
}

inline void Blamer::blame_sharers(std::span<const ReplicaIndex> sharers, Duration length) {
  // Far quicker than dividing integers. What the rounding leaves goes to the last.
  const auto share = std::chrono::duration_cast<Duration>(length / static_cast<double>(sharers.size()));
  for (const ReplicaIndex sharer : sharers.first(sharers.size() - 1)) {
    part_for(sharer) += share;
    length -= share;
  }
  part_for(sharers.back()) += length;
}

// A copy waits for those in its own direction, and on a card with one engine for the others too.
void Blamer::blame_copy_wait(const Stretch& copy, Instant from, Instant until) {
  const auto begin_of = [](const PastCopy& past) { return past.stretch.begin; };
  const auto earlier = std::span(copies_.begin(), std::ranges::lower_bound(copies_, until, {}, begin_of));
  for (const bool any_direction : {false, true}) {
    Instant left = until;
    for (const auto& [other, latest_end] : std::views::reverse(earlier)) {
      if (latest_end <= from || left <= from) break;
      if ((*roster_)[other.replica].partition != (*roster_)[copy.replica].partition) continue;
      const Instant begin = std::max(other.begin, from);
      const Instant end = std::min(other.end, left);
      if (end <= begin || (other.direction != copy.direction && !any_direction)) continue;
      part_for(other.replica) += end - begin;
      left = begin;
    }
    if (left < until) return;
  }
}

// Divides `lost` among those that ran beside the piece, by how long they did. Returns how much they got.
Duration Blamer::blame_crowding(const Piece& piece, Duration lost) {
  const ReplicaIndex self = piece.stretch.replica;
  const Occupancy& partition = (*partitions_)[(*roster_)[self].partition];
  std::ranges::fill(crowding_, 0);
  double total = 0;
  for (std::size_t index = std::max(piece.segment, partition.first_index()); index < partition.end_index();
       ++index) {
    const Occupancy::Segment& segment = partition.segment(index);
    if (segment.begin >= piece.stretch.end) break;
    if (segment.kind != Occupancy::Segment::Kind::shared) continue;
    const auto weight =
        static_cast<double>((segment.end - segment.begin).count()) / (segment.sharer_count - 1);
    for (const ReplicaIndex sharer : partition.sharers_of(segment)) {
      if (sharer == self) continue;
      crowding_[(*roster_)[sharer].tenant] += weight;
      total += weight;
    }
  }
  Duration given{};
  double weight_so_far = 0;
  for (std::size_t tenant = 0; tenant < crowding_.size(); ++tenant) {
    if (crowding_[tenant] == 0) continue;
    weight_so_far += crowding_[tenant];
    const Duration share = std::min(scaled(lost, weight_so_far / total), lost) - given;
    current_.blame.tenants[tenant] += share;
    given += share;
  }
  return given;
}

Duration& Blamer::part_for(ReplicaIndex holder) {
  return holder == current_.request.replica ? current_.blame.queue
                                            : current_.blame.tenants[(*roster_)[holder].tenant];
}

const Stretch* Blamer::last_to_end(ReplicaIndex replica, Instant after, Instant until) const {
  const Roster::Place& place = (*roster_)[replica];
  const Stretch* last = nullptr;
  for (const Instance& instance : std::span(instances_).subspan(place.first_instance, place.instances)) {
    // A long request keeps very many pieces, and may block in as many calls: look only at those near the
    // span.
    const auto begin_of = [](const Piece& piece) { return piece.stretch.begin; };
    const std::span begun(instance.pieces.begin(),
                          std::ranges::upper_bound(instance.pieces, until, {}, begin_of));
    const auto near = std::ranges::upper_bound(begun, after, {}, &Piece::latest_end);
    for (const Piece& piece : std::span(near, begun.end())) {
      const Stretch& stretch = piece.stretch;
      if (stretch.is_copy || stretch.preempted || stretch.end <= after || stretch.end > until) continue;
      if (last == nullptr || stretch.end > last->end) last = &stretch;
    }
  }
  return last;
}

void Blamer::forget_before(Instant time) {
  for (Instance& instance : instances_) {
    std::erase_if(instance.pieces, [&](const Piece& piece) { return piece.stretch.end < time; });
    instance.served = 0;
  }
  copies_.erase(copies_.begin(), std::ranges::lower_bound(copies_, time, {}, &PastCopy::latest_end));
}

}  // namespace cotenant::analysis
