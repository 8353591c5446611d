#pragma once

#include <span>
#include <vector>

#include "analysis/stretch.hpp"

namespace cotenant::analysis {

// Who ran on one GPU, or one MIG instance, at each moment. It takes stretches in the order in which they
// begin.
class Occupancy {
 public:
  static constexpr ReplicaIndex nobody = -1;

  struct Segment {
    enum class Kind : std::uint8_t {
      running,      // Only `holder` ran.
      shared,       // Several replicas ran.
      interrupted,  // Nothing ran, though `holder` had the GPU and work.
      relaunching,  // Nothing ran until `holder`, which had run last, launched again.
      switching,
      idle,
    };
    Instant begin;
    Instant end;
    Kind kind = Kind::idle;
    std::uint16_t sharer_count = 0;
    ReplicaIndex holder = nobody;
    std::size_t first_sharer = 0;
  };

  struct Departure {
    ReplicaIndex replica = nobody;
    Instant time = run_start - 1h;
    bool preempted = false;
  };

  // What a stretch found when it began.
  struct Entry {
    bool vacant = false;  // Nothing was running: it followed `last`.
    Departure last;
    bool waited = false;  // Another replica held it back.
    Instant ready;        // Without the launch latency that others' kernels only happened to cover.
  };

  // Time held is counted from `count_from` to `count_until`. In a shared context no gap is a switch.
  Occupancy(std::size_t replicas, Instant count_from, Instant count_until, bool shared_context);

  Entry enter(const Stretch& stretch);
  // No stretch that begins before `time` is still to come.
  void advance(Instant time);
  void forget_before(Instant time);

  // Segments are numbered from the start of the run, and leave no gaps.
  [[nodiscard]] std::size_t first_index() const { return forgotten_; }
  [[nodiscard]] std::size_t end_index() const { return forgotten_ + segments_.size(); }
  [[nodiscard]] const Segment& segment(std::size_t index) const { return segments_[index - forgotten_]; }
  [[nodiscard]] std::span<const ReplicaIndex> sharers_of(const Segment& segment) const {
    return std::span(sharers_).subspan(segment.first_sharer - forgotten_sharers_, segment.sharer_count);
  }

  [[nodiscard]] Duration busy() const { return busy_; }
  [[nodiscard]] Duration overlap() const { return overlap_; }
  // Replicas that run at once divide the time.
  [[nodiscard]] Duration held_by(ReplicaIndex replica) const { return replicas_[replica].held; }

 private:
  struct ReplicaState {
    int running = 0;
    Duration held{};
  };

  void close_segment(Instant end);
  void close_gap(const Stretch& next);
  void depart(const Departure& departure);

  Instant count_from_;
  Instant count_until_;
  bool shared_context_;
  Instant now_ = Departure{}.time;
  std::vector<ReplicaState> replicas_;
  std::vector<Departure> running_;  // The first to end comes last.
  std::vector<ReplicaIndex> holders_;
  Departure last_;
  Instant last_of_another_ = Departure{}.time;  // When a replica other than `last_` last ran.
  std::vector<Segment> segments_;
  std::vector<ReplicaIndex> sharers_;
  std::size_t forgotten_ = 0;
  std::size_t forgotten_sharers_ = 0;
  Duration busy_{};
  Duration overlap_{};
};

}  // namespace cotenant::analysis
