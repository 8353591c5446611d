#pragma once

#include <vector>

#include "sim/device/occupancy.hpp"

namespace cotenant::sim {

// SMs by their position in the order in which they are offered blocks.
struct SmRange {
  int first = 0;
  int count = 0;
};

// Each SM of the range holds this many blocks.
struct Share {
  SmRange sms;
  int blocks_each = 0;
};

// What is free on every SM. Neighbours in the same state are one segment, and there are rarely more than a
// dozen, so placing a wave costs far less than a step per SM.
class SmArray {
 public:
  SmArray(int sm_count, const Resources& capacity, Placement placement);

  // Places up to `blocks` on the `allowed` SMs, appends where to `shares`, and returns how many found room.
  // Placing them at once or one by one ends the same.
  int place(const Resources& block, int blocks, SmRange allowed, std::vector<Share>& shares);
  void release(const Resources& block, const std::vector<Share>& shares);

 private:
  struct Segment {
    SmRange sms;
    Resources free;
    int room = 0;  // For the kernel that is being placed.
  };

  int measure_room(const Resources& block, SmRange allowed);
  void choose_most_room(int blocks, std::vector<Share>& shares) const;
  [[nodiscard]] Share choose_next_with_room(int from) const;
  void apply(const Resources& block, const Share& share, int sign);
  std::size_t split_at(int position);
  void merge();

  int sm_count_;
  Placement placement_;
  std::vector<Segment> segments_;
  int resident_ = 0;
  int next_in_turn_ = 0;
};

}  // namespace cotenant::sim
