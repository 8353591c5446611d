#pragma once

#include <atomic>
#include <optional>

#include "shm/layout.hpp"

namespace cotenant::worker {

Duration cpu_time_of_thread();

// How an instance passes time on the host. Every wait ends early once `halted` is set.
class HostWaits {
 public:
  HostWaits(const std::atomic<bool>& halted, WaitMode mode) : halted_(&halted), mode_(mode) {}

  // Wakes early and spins from there, as the system wakes a sleeper late.
  void sleep_until(HostTime time);
  // What those sleeps have cost so far: the price of punctuality, and no part of the tenant's work.
  [[nodiscard]] Duration idle_cpu_time() const { return idle_cpu_time_; }
  void spin_until(HostTime time) const;
  // Stops this whole process, until the orchestrator continues it.
  void stop_process_until(HostTime time, shm::WorkerSlot& slot);

  // Spins until `lead` before the moment that lies `time` after the last paced one, or after now if there is
  // none. A step that overran is thus made up for by those after it.
  void pace(Duration time, Duration lead);
  [[nodiscard]] bool pacing() const { return paced_.has_value(); }
  void stop_pacing() { paced_.reset(); }

 private:
  const std::atomic<bool>* halted_;
  WaitMode mode_;
  Duration idle_cpu_time_{};
  std::optional<HostTime> paced_;
};

}  // namespace cotenant::worker
