#pragma once

#include "base/time.hpp"

namespace cotenant::sim {

// Which kernels a context may start.
enum class Admission {
  all,
  backlog,  // Until it has started the last that the GPU knows of.
  none,
};

// When a context has had kernels that the GPU knew of and had not started. Time slicing turns on that.
class Backlog {
 public:
  struct Period {
    Instant begin;
    Instant end;
  };

  // `oldest` is from when the GPU has known of the oldest kernel that had not started, this one included.
  void kernel_starts(Instant oldest, Instant now) {
    if (oldest > last_start_) begin_ = oldest;
    last_start_ = now;
  }

  // The latest period with a backlog, which ends at `now` if it still lasts.
  [[nodiscard]] Period latest(Instant oldest, Instant now) const {
    if (oldest > now) return {.begin = begin_, .end = last_start_};
    return {.begin = oldest > last_start_ ? oldest : begin_, .end = now};
  }

 private:
  Instant begin_;
  Instant last_start_;
};

}  // namespace cotenant::sim
