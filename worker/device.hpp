#pragma once

#include <atomic>
#include <memory>

#include "serving/action.hpp"
#include "worker/assignment.hpp"
#include "worker/outbox.hpp"

namespace cotenant::worker {

// A GPU as one instance sees it. Only that instance's thread uses it.
class Device {
 public:
  virtual ~Device() = default;

  // Called before the start barrier, and so the place for whatever is slow the first time.
  virtual void warm_up() {}
  // Returns when the instance's time begins. False when it is over already.
  virtual bool start() = 0;
  [[nodiscard]] virtual Instant now() const = 0;
  // Returns when the action is done. False when the instance is to end, whether it was done or not.
  virtual bool play(const serving::Action& action) = 0;
  // The part of the thread's CPU time that went into waiting for requests to fall due.
  [[nodiscard]] virtual Duration idle_cpu_time() const { return {}; }
};

// What the instances of one worker process share.
class Context {
 public:
  virtual ~Context() = default;

  // Takes the replica's memory, and makes a device for each of its instances. They give up once `halted` is
  // set.
  virtual std::vector<std::unique_ptr<Device>> open(ReplicaIndex replica,
                                                    const std::atomic<bool>& halted) = 0;
  // The replica's instances have ended: posts its last records.
  virtual void close(ReplicaIndex /*replica*/) {}

  // Posts the records of work that has ended. The rest began at the returned time or later.
  virtual Instant collect() { return never; }
  // Makes running and queued kernels end soon. Never blocks.
  virtual void cut_short() {}
  // Whether the run's time is the clock on the wall, so that the worker itself must keep the deadline.
  [[nodiscard]] virtual bool in_real_time() const = 0;
};

// They throw an EnvironmentError where there is no such device.
using OpenContext = std::unique_ptr<Context>(const Assignment&, Outbox&);
OpenContext open_cuda_context;
OpenContext open_virtual_context;

}  // namespace cotenant::worker
