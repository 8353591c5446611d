#pragma once

#include <sys/types.h>

#include <exception>
#include <vector>

#include "scenario/scenario.hpp"
#include "serving/load_board.hpp"
#include "shm/segment.hpp"
#include "timeline/name_table.hpp"
#include "timeline/sink.hpp"
#include "worker/gpu_choice.hpp"

namespace cotenant::worker {

// What one worker process is to do. It inherits all of this through fork.
struct Assignment {
  const Scenario* scenario = nullptr;
  const shm::Segment* segment = nullptr;
  const serving::LoadBoards* boards = nullptr;
  NameTable* names = nullptr;  // Holds every kernel's name already.
  pid_t orchestrator = 0;
  shm::WorkerIndex index = 0;
  std::vector<ReplicaIndex> replicas;
  Detail detail = Detail::requests;

  // For a real GPU only.
  GpuChoice gpu;
  // The whole card's SMs, where MPS or MIG shows the worker only a part of them. Else 0.
  int card_sms = 0;
  // Destroying a context disturbs the others, so by default a worker that is done keeps it until all are.
  bool leaves_when_done = false;

  [[nodiscard]] shm::WorkerSlot& slot() const { return segment->worker(index); }
  [[nodiscard]] Instant deadline() const { return run_start + scenario->duration + scenario->drain; }
  [[nodiscard]] const Tenant& tenant_of(ReplicaIndex replica) const;

  [[nodiscard]] bool orphaned() const;
  // By the orchestrator, by its end, or by a signal.
  [[nodiscard]] bool told_to_stop() const;
  // Ends the process before the start barrier, and leaves the error for the orchestrator to throw.
  [[noreturn]] void refuse(const std::exception& error) const;
};

}  // namespace cotenant::worker
