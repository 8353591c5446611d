#pragma once

#include <optional>
#include <vector>

#include "base/random.hpp"
#include "scenario/scenario.hpp"
#include "sim/executor.hpp"

namespace cotenant::sim {

// Gives the GPU to one context at a time, round robin. The successor is chosen as soon as the current context
// has no backlog, or else when its slice ends. From then on the current one starts no further kernel.
class TimeSlicer {
 public:
  explicit TimeSlicer(const Scenario& scenario);

  // Adds the context at a place in the cyclic order that is drawn from the seed: the real order is not
  // knowable.
  void add(Executor& executor);

  // Moves on from `now` and returns the time reached, which is `limit` unless a stream has been told of
  // progress or the GPU's state has changed.
  Instant advance(Instant now, Instant limit);

  [[nodiscard]] bool has_several_contexts() const { return contexts_.size() > 1; }

 private:
  static constexpr int nobody = -1;

  struct Context {
    Executor* executor = nullptr;
    Duration restore{};
  };

  Instant run(Instant now, Instant limit);
  Instant run_unrivalled(Instant now, Instant limit);
  void begin_slice(Instant now, Duration length);
  void switch_to(int next, Instant now);
  // The first context after the current one that has work at `now`, or else the one that will have it first.
  [[nodiscard]] int next_in_line(Instant now) const;
  [[nodiscard]] Instant wants_gpu(int context) const {
    return context == nobody ? never : contexts_[context].executor->wants_gpu();
  }

  const GpuProfile& gpu_;
  bool preempts_;
  Duration slice_timer_;
  Random order_;
  std::vector<Context> contexts_;
  int current_ = nobody;
  int successor_ = nobody;
  std::optional<Instant> switch_end_;  // While it switches to `current_`.
  Instant slice_begin_;
  Instant slice_end_;
};

}  // namespace cotenant::sim
