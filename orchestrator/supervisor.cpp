#include "orchestrator/supervisor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

#include "base/log.hpp"
#include "base/readable.hpp"
#include "orchestrator/card/mps_daemon.hpp"

namespace cotenant {

Duration Stopwatch::elapsed() {
  constexpr Duration longest_step = 100ms;
  const HostTime now = HostClock::now();
  elapsed_ += std::min(now - std::exchange(last_, now), longest_step);
  return elapsed_;
}

Supervisor::Supervisor(const shm::Segment& segment, Duration hang_timeout, const MpsDaemon* mps)
    : segment_(&segment), hang_timeout_(hang_timeout), mps_(mps) {}

Supervisor::~Supervisor() {
  try {
    stop();
  } catch (const std::exception& error) {
    // Each process that is left is then killed with its ward.
    log::warning(error.what());
  }
}

void Supervisor::start(const std::function<void()>& body) {
  // A client that is killed can harm the others under MPS; there an orphan notices, drains and exits.
  wards_.emplace_back(body, mps_ == nullptr ? ChildProcess::Orphan::killed : ChildProcess::Orphan::lives_on);
}

void Supervisor::poll() {
  const Duration now = watch_.elapsed();
  const bool stopping = segment_->control().phase() == shm::Phase::stopping;
  for (shm::WorkerIndex index = 0; index < std::ssize(wards_); ++index) {
    Ward& ward = wards_[index];
    if (ward.death) continue;
    if (ward.process.has_ended()) {
      ward.death = Death{.status = ReplicaStatus::crashed, .cause = ward.process.how_it_ended()};
      continue;
    }
    const shm::WorkerSlot& slot = segment_->worker(index);
    const HostTime resume_at = slot.resume_at;
    const bool paused = resume_at != HostTime{} && HostClock::now() < resume_at && !stopping;
    // Again and again, since the worker asks for this just before it stops.
    if (resume_at != HostTime{} && !paused) ward.process.send(SIGCONT);

    const bool starting = slot.state == shm::WorkerState::starting && !stopping;
    const std::uint64_t heartbeat = slot.heartbeat;
    if (heartbeat != ward.heartbeat || paused || starting) ward.last_heard = now;
    ward.heartbeat = heartbeat;
    if (now - ward.last_heard > hang_timeout_)
      give_up(index, fmt::format("no sign of life for {}", readable(hang_timeout_)));
  }
}

HostTime Supervisor::next_duty(HostTime otherwise) const {
  const HostTime soonest = HostClock::now() + 100us;
  for (shm::WorkerIndex index = 0; index < std::ssize(wards_); ++index) {
    const HostTime resume_at = segment_->worker(index).resume_at;
    if (resume_at != HostTime{} && !wards_[index].death)
      otherwise = std::min(otherwise, std::max(resume_at, soonest));
  }
  return otherwise;
}

void Supervisor::give_up(shm::WorkerIndex worker, const std::string& cause) {
  Ward& ward = wards_[worker];
  if (ward.death) return;
  ward.death = Death{.status = ReplicaStatus::hung, .cause = cause};
  if (mps_ != nullptr) {
    ward.process.send(SIGTERM);
    ward.process.send(SIGCONT);
    if (ward.process.has_ended(hang_timeout_)) return;
    mps_->detach_client(ward.process.pid());
  }
  ward.process.kill();
}

void Supervisor::stop() {
  segment_->control().stop();
  for (shm::WorkerIndex index = 0; index < std::ssize(wards_); ++index) {
    // It has nothing to report yet, and would first finish creating its context.
    if (mps_ == nullptr && segment_->worker(index).state == shm::WorkerState::starting)
      wards_[index].process.send(SIGKILL);
  }
  // The driver destroys contexts one after another, so each end earns the rest more time.
  const auto living = [&] {
    return std::ranges::count_if(wards_, [](const Ward& ward) { return !ward.death; });
  };
  for (auto left = living(); left > 0; left = living()) {
    const Duration since = watch_.elapsed();
    for (Ward& ward : wards_) ward.last_heard = since;
    for (poll(); living() == left && watch_.elapsed() - since <= hang_timeout_; poll())
      std::this_thread::sleep_for(1ms);
    if (living() < left) continue;
    for (shm::WorkerIndex index = 0; index < std::ssize(wards_); ++index)
      give_up(index, "did not end when told to");
  }
}

}  // namespace cotenant
