#include "worker/worker.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <list>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "worker/replica_run.hpp"

namespace cotenant::worker {
namespace {

constexpr Duration watch_period = 10ms;
constexpr Duration collect_period = 10ms;

// The instances have a thread each. Another collects their records, off their critical path. The main thread
// only keeps watch, and calls nothing that the driver could block.
class Worker {
 public:
  explicit Worker(const Assignment& assignment)
      : assignment_(assignment),
        control_(assignment.segment->control()),
        outbox_(assignment.segment->ring(assignment.index)) {
    const std::vector<Replica> all = replicas_of(*assignment.scenario);
    for (const ReplicaIndex index : assignment.replicas)
      replicas_.emplace_back(assignment, index, all[index], outbox_);
  }

  // Ends the process, so that no thread has to be brought back from wherever it waits.
  [[noreturn]] void run(OpenContext& open_context) {
    try {
      prepare(open_context);
    } catch (const std::exception& error) {
      assignment_.refuse(error);
    }
    outbox_.flush();
    assignment_.slot().state = shm::WorkerState::ready;

    if (context_ != nullptr && context_->in_real_time()) std::thread([this] { collect(); }).detach();
    while (!all_ended()) keep_watch();
    while (!outbox_.flush() && !assignment_.orphaned()) keep_watch();

    const bool leaves =
        assignment_.leaves_when_done || std::ranges::all_of(replicas_, &ReplicaRun::ended_early);
    while (!leaves && !assignment_.told_to_stop()) keep_watch();
    _exit(0);
  }

 private:
  void prepare(OpenContext& open_context) {
    try {
      context_ = open_context(assignment_, outbox_);
    } catch (const EnvironmentError&) {
      throw;
    } catch (const std::exception&) {
      for (ReplicaRun& replica : replicas_) replica.fail();
      return;
    }
    for (ReplicaRun& replica : replicas_) replica.prepare(*context_);
  }

  void keep_watch() {
    ++assignment_.slot().heartbeat;
    const shm::Phase phase = control_.phase();
    Duration nap = watch_period;
    if (assignment_.told_to_stop()) {
      halt(ReplicaStatus::interrupted, "stopped by a signal");
      nap = 1ms;
    } else if (phase == shm::Phase::running && context_ != nullptr && context_->in_real_time()) {
      const Duration left = assignment_.deadline() - control_.now();
      if (left <= 0ns) halt(ReplicaStatus::ok, {});
      nap = std::clamp<Duration>(left, 1ms, watch_period);
    }
    control_.await_change(phase, nap);
  }

  void halt(ReplicaStatus status, const std::string& cause) {
    // In this order, so that no request whose kernels were cut short can pass for finished.
    for (ReplicaRun& replica : replicas_) replica.halt(status, cause);
    if (context_ != nullptr) context_->cut_short();
  }

  void collect() {
    while (control_.phase() == shm::Phase::starting) control_.await_change(shm::Phase::starting, 1s);
    for (;;) {
      std::this_thread::sleep_for(collect_period);
      Instant watermark = never;
      for (const ReplicaRun& replica : replicas_) watermark = std::min(watermark, replica.oldest_start());
      watermark = std::min(watermark, context_->collect());
      if (watermark == never) return;
      outbox_.post(shm::Watermark{watermark});
      outbox_.flush();
    }
  }

  [[nodiscard]] bool all_ended() const { return std::ranges::all_of(replicas_, &ReplicaRun::ended); }

  const Assignment& assignment_;
  const shm::RunControl& control_;
  Outbox outbox_;
  std::unique_ptr<Context> context_;
  std::list<ReplicaRun> replicas_;
};

}  // namespace

void run_worker(const Assignment& assignment, OpenContext& open_context) {
  catch_interrupts();
  // By default Linux may wake a sleeper 50 us late.
  prctl(PR_SET_TIMERSLACK, 1UL);
  Worker(assignment).run(open_context);
}

}  // namespace cotenant::worker
