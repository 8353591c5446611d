#pragma once

#include <exception>
#include <latch>
#include <mutex>
#include <thread>

#include "serving/player.hpp"
#include "worker/device.hpp"

namespace cotenant::worker {

// One replica in its worker: a player, and a thread for each instance. The last to end posts the ExitRecord.
class ReplicaRun {
 public:
  ReplicaRun(const Assignment& assignment, ReplicaIndex index, Replica replica, Outbox& outbox);

  // Returns when every instance is warm and waits at the start barrier, or the replica has failed.
  void prepare(Context& context);
  // Ends the replica for the exception that is being handled.
  void fail();
  // Makes the instances give up. The first reason stands.
  void halt(ReplicaStatus status, const std::string& cause = {});

  // No request that has yet to be reported started before this.
  [[nodiscard]] Instant oldest_start() const;
  [[nodiscard]] bool ended() const { return ended_; }
  // It failed, or came to an Exit step.
  [[nodiscard]] bool ended_early() const { return ended_early_; }

 private:
  void serve(InstanceIndex instance, std::latch& warm);
  void play(InstanceIndex instance, Device& device);
  void end();

  const Assignment* assignment_;
  ReplicaIndex index_;
  const Tenant* tenant_;
  Outbox* outbox_;
  Context* context_ = nullptr;
  std::vector<std::unique_ptr<Device>> devices_;
  std::unique_ptr<std::latch> warm_;
  std::atomic<bool> halted_{false};
  std::atomic<bool> ended_early_{false};
  std::atomic<bool> ended_{false};

  mutable std::mutex mutex_;  // Guards the rest.
  serving::Player player_;
  ExitRecord exit_;
  int serving_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace cotenant::worker
