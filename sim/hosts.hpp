#pragma once

#include <cstdint>

#include "serving/action.hpp"

namespace cotenant::sim {

// The tenants' processes, as the engine sees them: players in this process, or forked workers.
// The engine makes one call at a time: in the order of virtual time, but for steps within a request.
class Hosts {
 public:
  virtual ~Hosts() = default;

  // The instance's previous action was done at `now`. An instance whose process has died retires.
  virtual serving::Action next(ReplicaIndex replica, InstanceIndex instance, Instant now) = 0;

  // The start of the replica's oldest request that has not been reported, or `never`.
  [[nodiscard]] virtual Instant oldest_start(ReplicaIndex replica) const = 0;

  // The replica has ended and gets no further call. The engine knows the time, the CPU time and what it saw
  // go wrong; this fills in the rest of the record, which the engine then sends.
  virtual void finish(ExitRecord& exit) = 0;
};

}  // namespace cotenant::sim
