#pragma once

#include <array>
#include <atomic>

#include "serving/action.hpp"
#include "shm/gpu_facts.hpp"
#include "shm/message.hpp"
#include "shm/ring.hpp"
#include "shm/signal.hpp"

// All that the orchestrator and its workers share. Every field has one writer, and there is no lock: any
// process may be killed at any moment. Plain fields are written before the atomic that announces them.
namespace cotenant::shm {

enum class Phase : std::uint32_t { starting, running, stopping };

// Written by the orchestrator.
class RunControl {
 public:
  [[nodiscard]] Phase phase() const { return static_cast<Phase>(phase_.value()); }
  void await_change(Phase seen, Duration patience) const {
    phase_.await_change(static_cast<std::uint32_t>(seen), patience);
  }

  // Opens the start barrier.
  void release(HostTime zero) {
    zero_ = zero;
    phase_.post(static_cast<std::uint32_t>(Phase::running));
  }
  void stop() { phase_.post(static_cast<std::uint32_t>(Phase::stopping)); }
  // Even if the run is stopping by now.
  [[nodiscard]] bool was_released() const { return zero_.load() != HostTime{}; }

  // The run's clock, once the barrier is open.
  [[nodiscard]] Instant instant_of(HostTime time) const { return run_start + (time - zero_.load()); }
  [[nodiscard]] HostTime host_time_of(Instant time) const { return zero_.load() + (time - run_start); }
  [[nodiscard]] Instant now() const { return instant_of(HostClock::now()); }

 private:
  Signal phase_;
  std::atomic<HostTime> zero_{};
};

enum class WorkerState : std::uint32_t {
  starting,
  ready,        // At the start barrier, or past it.
  no_device,    // The machine cannot run any scenario: see `complaint`.
  unsupported,  // The device cannot run this one: see `complaint`.
};

using Complaint = FixedText<600>;

// Written by one worker.
struct WorkerSlot {
  std::atomic<WorkerState> state{WorkerState::starting};
  // Rises every few milliseconds from the barrier on.
  std::atomic<std::uint64_t> heartbeat{0};
  // The worker has stopped itself, and wants SIGCONT then. Zero otherwise.
  std::atomic<HostTime> resume_at{};
  std::atomic<bool> gpu_known{false};
  GpuFacts gpu;
  Complaint complaint;
  RingIndices ring;
};

// Written by the replica's worker, before an ExitRecord that is not `ok`.
struct ReplicaSlot {
  Complaint cause;
};

// The virtual device's line to one instance. The two sides take turns: the orchestrator fills in the question
// and raises `asked`; the instance fills in the answer and sets `answered` to the same number.
struct Mailbox {
  Signal asked;
  Instant now;
  bool over = false;  // The replica has ended at `now`. This question has no answer.

  Signal answered;
  std::uint32_t count = 0;
  std::array<serving::Action, 64> actions;
};

static_assert(std::atomic<HostTime>::is_always_lock_free);
static_assert(std::is_trivially_copyable_v<GpuFacts> && std::is_trivially_copyable_v<serving::Action>);

}  // namespace cotenant::shm
