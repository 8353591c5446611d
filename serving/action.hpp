#pragma once

#include <cstdint>

#include "scenario/scenario.hpp"

namespace cotenant::serving {

// A step by its place in a tenant, which means the same in every process.
struct StepAddress {
  std::int32_t work = 0;
  std::int32_t request = 0;
  std::int32_t step = 0;
};

inline const StepList& steps_at(const Tenant& tenant, StepAddress address) {
  return tenant.work[address.work].workload->requests[address.request];
}

inline const Step& step_at(const Tenant& tenant, StepAddress address) {
  return steps_at(tenant, address)[address.step];
}

// What an instance does next. Plain data, so that it can cross shared memory.
struct Action {
  enum class Kind : std::int32_t {
    idle,     // Nothing is due before `until`.
    perform,  // The step at `step`.
    await,    // Wait for all GPU work of this instance; the request then ends.
    retire,   // Nothing more will be due.
  };
  Kind kind = Kind::retire;
  StepAddress step;
  Instant until;
  // Multiplies the step's host times: Cpu::time and Kernel::host_time.
  double host_factor = 1;
};

}  // namespace cotenant::serving
