#include "worker/assignment.hpp"

#include <unistd.h>

#include "base/interrupt.hpp"
#include "worker/errors.hpp"

namespace cotenant::worker {

const Tenant& Assignment::tenant_of(ReplicaIndex replica) const {
  return scenario->tenants[replicas_of(*scenario)[replica].tenant];
}

bool Assignment::orphaned() const {
  return getppid() != orchestrator;
}

bool Assignment::told_to_stop() const {
  return segment->control().phase() == shm::Phase::stopping || interrupt_flag() || orphaned();
}

void Assignment::refuse(const std::exception& error) const {
  const bool device_works = dynamic_cast<const UnsupportedError*>(&error) != nullptr;
  slot().complaint.assign(error.what());
  slot().state = device_works ? shm::WorkerState::unsupported : shm::WorkerState::no_device;
  _exit(static_cast<int>(ExitCode::environment));
}

}  // namespace cotenant::worker
