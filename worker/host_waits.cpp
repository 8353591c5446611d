#include "worker/host_waits.hpp"

#include <csignal>
#include <ctime>
#include <mutex>
#include <thread>

namespace cotenant::worker {

Duration cpu_time_of_thread() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

void HostWaits::sleep_until(HostTime time) {
  // A tenant that sleeps to save CPU time should not spend it on waking punctually.
  const bool frugal = mode_ == WaitMode::blocking;
  const HostTime wake = time - (frugal ? 150us : 500us);
  // In a longer one the core goes into a deep idle state, and the next launch takes ten times as long.
  const Duration longest_nap = frugal ? 20'000us : 100us;
  if (HostClock::now() < wake) {
    const Duration cpu_before = cpu_time_of_thread();
    for (HostTime now = HostClock::now(); now < wake && !*halted_; now = HostClock::now())
      std::this_thread::sleep_for(std::min(wake - now, longest_nap));
    idle_cpu_time_ += cpu_time_of_thread() - cpu_before;
  }
  // The spin is taken by the wall clock: to ask the system after it would delay the request.
  if (!*halted_) idle_cpu_time_ += std::max(time - HostClock::now(), 0ns);
  spin_until(time);
}

void HostWaits::spin_until(HostTime time) const {
  while (HostClock::now() < time && !halted_->load(std::memory_order_relaxed)) {
  }
}

void HostWaits::stop_process_until(HostTime time, shm::WorkerSlot& slot) {
  // The process has one `resume_at` for all its instances.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  slot.resume_at = time;
  std::raise(SIGSTOP);
  slot.resume_at = HostTime{};
  // Someone else may have continued it early.
  sleep_until(time);
}

void HostWaits::pace(Duration time, Duration lead) {
  const HostTime now = HostClock::now();
  // A call that blocked for long held the real program up too, which did not hurry afterwards.
  if (!paced_ || now - *paced_ > long_call) paced_ = now;
  *paced_ += time;
  spin_until(*paced_ - lead);
}

}  // namespace cotenant::worker
