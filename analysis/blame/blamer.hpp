#pragma once

#include <vector>

#include "analysis/blame/blame.hpp"
#include "analysis/roster.hpp"
#include "analysis/verdict/occupancy.hpp"

namespace cotenant::analysis {

// Splits each request's latency by what its instance, and the GPU, did meanwhile.
class Blamer {
 public:
  // One Occupancy for each of the roster's partitions. Both must outlive this.
  Blamer(const Roster& roster, const std::vector<Occupancy>& partitions);

  // In the order in which they begin, each after its partition has seen it.
  void add(const Stretch& stretch);

  // Needs every stretch that began before the request's end. The answer lasts until the next call.
  BlamedRequest& blame(const RequestRecord& request);

  // The replica's last stretch of kernels to run to its end within the span, or null.
  [[nodiscard]] const Stretch* last_to_end(ReplicaIndex replica, Instant after, Instant until) const;

  void forget_before(Instant time);

 private:
  struct Piece {
    Stretch stretch;
    // From when this, or a kernel of its instance that began later, was ready.
    Instant kernels_ready;
    Instant latest_end;       // Of this and all before it.
    std::size_t segment = 0;  // The partition's first segment after those before `begin`.
  };
  struct Instance {
    std::vector<Piece> pieces;
    std::size_t served = 0;  // Pieces of requests that are done with.
  };
  struct PastCopy {
    Stretch stretch;
    Instant latest_end;  // Of this and all before it.
  };

  void blame_wait(const Piece& piece, Instant from, Instant until);
  void blame_segment(const Occupancy& partition, const Occupancy::Segment& segment, Duration length);
  void blame_sharers(std::span<const ReplicaIndex> sharers, Duration length);
  void blame_copy_wait(const Stretch& copy, Instant from, Instant until);
  Duration blame_crowding(const Piece& piece, Duration lost);
  Duration& part_for(ReplicaIndex holder);

  const Roster* roster_;
  const std::vector<Occupancy>* partitions_;
  std::vector<Instance> instances_;
  std::vector<PastCopy> copies_;
  BlamedRequest current_;
  std::vector<double> crowding_;  // By tenant.
};

}  // namespace cotenant::analysis
