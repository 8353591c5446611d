#include "worker/replica_run.hpp"

#include "worker/errors.hpp"
#include "worker/host_waits.hpp"

namespace cotenant::worker {

ReplicaRun::ReplicaRun(const Assignment& assignment, ReplicaIndex index, Replica replica, Outbox& outbox)
    : assignment_(&assignment),
      index_(index),
      tenant_(&assignment.scenario->tenants[replica.tenant]),
      outbox_(&outbox),
      player_(*assignment.scenario, index, replica, *assignment.boards, outbox),
      exit_{.replica = index} {}

void ReplicaRun::prepare(Context& context) {
  try {
    devices_ = context.open(index_, halted_);
  } catch (const EnvironmentError&) {
    throw;
  } catch (const std::exception&) {
    fail();
    return;
  }
  context_ = &context;
  serving_ = tenant_->instances;
  warm_ = std::make_unique<std::latch>(serving_);
  for (InstanceIndex instance = 0; instance < tenant_->instances; ++instance) {
    threads_.emplace_back([this, instance] { serve(instance, *warm_); });
  }
  warm_->wait();
}

void ReplicaRun::fail() {
  try {
    throw;
  } catch (const OutOfMemory& error) {
    halt(ReplicaStatus::out_of_memory, error.what());
  } catch (const std::exception& error) {
    halt(ReplicaStatus::failed, error.what());
  }
  ended_early_ = true;
  if (devices_.empty()) end();
}

void ReplicaRun::halt(ReplicaStatus status, const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  if (halted_ || ended_) return;
  exit_.status = status;
  assignment_->segment->replica(index_).cause.assign(cause);
  halted_ = true;
}

Instant ReplicaRun::oldest_start() const {
  const std::scoped_lock lock(mutex_);
  if (ended_) return never;
  // With no instance left, only the ExitRecord is still to come.
  return serving_ == 0 ? exit_.time : std::min(player_.oldest_start(), assignment_->segment->control().now());
}

void ReplicaRun::serve(InstanceIndex instance, std::latch& warm) {
  Device& device = *devices_[instance];
  try {
    device.warm_up();
  } catch (const std::exception&) {
    fail();
  }
  warm.count_down();

  Duration cpu_time{};
  if (device.start()) {
    const auto cpu_at_work = [&] { return cpu_time_of_thread() - device.idle_cpu_time(); };
    const Duration cpu_before = cpu_at_work();
    try {
      play(instance, device);
    } catch (const std::exception&) {
      fail();
    }
    cpu_time = std::max(cpu_at_work() - cpu_before, 0ns);
  }

  std::unique_lock lock(mutex_);
  exit_.time = std::max(exit_.time, device.now());
  exit_.cpu_time += cpu_time;
  if (--serving_ > 0) return;
  lock.unlock();
  end();
}

void ReplicaRun::play(InstanceIndex instance, Device& device) {
  for (bool going = true; going;) {
    std::unique_lock lock(mutex_);
    // The time is read under the lock, so that oldest_start() never passes a request that is about to begin.
    const serving::Action action = player_.next(instance, device.now());
    lock.unlock();

    const bool exits = action.kind == serving::Action::Kind::perform &&
                       std::holds_alternative<Exit>(step_at(*tenant_, action.step));
    if (exits) ended_early_ = true;
    going = device.play(action);
    if (exits && !going) halt(ReplicaStatus::ok);
  }
}

void ReplicaRun::end() {
  if (context_ != nullptr) context_->close(index_);

  const std::scoped_lock lock(mutex_);
  exit_.unfinished = player_.owed_at(exit_);
  outbox_->post_exit(exit_);
  outbox_->flush();
  ended_ = true;
}

}  // namespace cotenant::worker
