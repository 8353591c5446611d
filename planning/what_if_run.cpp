#include "planning/what_if_run.hpp"

#include "analysis/latency_analysis.hpp"
#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "sim/simulate.hpp"

namespace cotenant {

std::optional<WhatIfRun> simulate_what_if(const Scenario& scenario) {
  if (interrupt_flag()) return std::nullopt;
  NameTable names;
  LatencyAnalysis latency(scenario);
  try {
    const Origin origin = sim::simulate(scenario, names, latency, {.stop = &interrupt_flag()});
    if (!origin.interrupted) return WhatIfRun{latency.tenants(), origin.checked_on_hardware};
  } catch (const InputError& refusal) {
    log::debug(std::string("what-if left out: ") + refusal.what());
  }
  return std::nullopt;
}

}  // namespace cotenant
