#include "sim/device/sm_array.hpp"

namespace cotenant::sim {

SmArray::SmArray(int sm_count, const Resources& capacity, Placement placement)
    : sm_count_(sm_count), placement_(placement), segments_{{.sms = {0, sm_count}, .free = capacity}} {}

int SmArray::place(const Resources& block, int blocks, SmRange allowed, std::vector<Share>& shares) {
  if (resident_ == 0) next_in_turn_ = 0;
  const int placed = std::min(blocks, measure_room(block, allowed));
  if (placement_ == Placement::most_room && placed > 0) {
    const std::size_t before = shares.size();
    choose_most_room(placed, shares);
    for (std::size_t index = before; index < shares.size(); ++index) apply(block, shares[index], -1);
  } else {
    for (int done = 0; done < placed; ++done) {
      shares.push_back(choose_next_with_room(placement_ == Placement::packed ? 0 : next_in_turn_));
      next_in_turn_ = (shares.back().sms.first + 1) % sm_count_;
      apply(block, shares.back(), -1);
      measure_room(block, allowed);
    }
  }
  merge();
  return placed;
}

void SmArray::release(const Resources& block, const std::vector<Share>& shares) {
  for (const Share& share : shares) apply(block, share, +1);
  merge();
}

// `allowed` may wrap around the last SM.
int SmArray::measure_room(const Resources& block, SmRange allowed) {
  if (allowed.count < sm_count_) {
    split_at(allowed.first);
    split_at((allowed.first + allowed.count) % sm_count_);
  }
  int total = 0;
  for (Segment& segment : segments_) {
    const int offset = segment.sms.first - allowed.first;
    const bool is_allowed = (offset < 0 ? offset + sm_count_ : offset) < allowed.count;
    segment.room = is_allowed ? segment.free.room_for(block) : 0;
    total += segment.room * segment.sms.count;
  }
  return total;
}

// Giving each block to the first SM with the most room levels the room from the top, like water.
void SmArray::choose_most_room(int blocks, std::vector<Share>& shares) const {
  int level = std::ranges::max(segments_, {}, &Segment::room).room;
  for (; level > 0; --level) {
    int at_level = 0;
    for (const Segment& segment : segments_) at_level += segment.room >= level ? segment.sms.count : 0;
    if (at_level > blocks) break;
    blocks -= at_level;
  }
  for (const Segment& segment : segments_) {
    if (segment.room < level) continue;
    const int each = segment.room - level;
    const int with_one_more = std::min(blocks, segment.sms.count);
    blocks -= with_one_more;
    if (with_one_more > 0) shares.push_back({{segment.sms.first, with_one_more}, each + 1});
    if (each > 0 && with_one_more < segment.sms.count) {
      shares.push_back({{segment.sms.first + with_one_more, segment.sms.count - with_one_more}, each});
    }
  }
}

Share SmArray::choose_next_with_room(int from) const {
  for (const Segment& segment : segments_) {
    if (segment.room > 0 && segment.sms.first + segment.sms.count > from) {
      return {{std::max(from, segment.sms.first), 1}, 1};
    }
  }
  return choose_next_with_room(0);
}

void SmArray::apply(const Resources& block, const Share& share, int sign) {
  const std::size_t first = split_at(share.sms.first);
  const std::size_t last = split_at(share.sms.first + share.sms.count);
  for (std::size_t index = first; index < last; ++index)
    segments_[index].free.add(block, sign * share.blocks_each);
  resident_ -= sign * share.blocks_each * share.sms.count;
}

// Returns the index of the segment that starts at `position`.
std::size_t SmArray::split_at(int position) {
  if (position == sm_count_) return segments_.size();
  std::size_t index = 0;
  while (segments_[index].sms.first + segments_[index].sms.count <= position) ++index;
  const int before = position - segments_[index].sms.first;
  if (before == 0) return index;
  Segment tail = segments_[index];
  tail.sms = {position, tail.sms.count - before};
  segments_[index].sms.count = before;
  segments_.insert(segments_.begin() + static_cast<std::ptrdiff_t>(index) + 1, tail);
  return index + 1;
}

void SmArray::merge() {
  std::size_t kept = 0;
  for (std::size_t index = 1; index < segments_.size(); ++index) {
    if (segments_[index].free == segments_[kept].free) {
      segments_[kept].sms.count += segments_[index].sms.count;
    } else {
      segments_[++kept] = segments_[index];
    }
  }
  segments_.resize(kept + 1);
}

}  // namespace cotenant::sim
