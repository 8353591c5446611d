#include "orchestrator/virtual_run.hpp"

#include <algorithm>

#include "base/interrupt.hpp"
#include "orchestrator/forked_hosts.hpp"
#include "scenario/read_profile.hpp"
#include "sim/simulate.hpp"

namespace cotenant {

Origin run_on_virtual_device(const Scenario& given, const RunOptions& options, NameTable& names, Sink& sink) {
  Scenario scenario = given;
  if (!scenario.gpu) scenario.gpu = load_profile("h100");
  sim::check(scenario);

  Crew crew(scenario, options, {.open_context = worker::open_virtual_context}, names, sink);
  crew.await_ready();
  if (interrupt_flag()) {
    crew.supervisor().stop();
  } else {
    crew.segment().control().release(HostClock::now());
  }

  ForkedHosts hosts(scenario, crew, options.hang_timeout);
  Origin origin = sim::simulate(scenario, hosts, names, sink, {.stop = &interrupt_flag()});
  crew.dismiss();
  origin.device = "virtual";
  origin.interrupted |= interrupt_flag();
  std::ranges::copy(crew.failures(), std::back_inserter(origin.failures));
  if (!given.gpu)
    origin.warnings.emplace_back("the scenario names no `gpu`, so the virtual device is an h100");
  return origin;
}

}  // namespace cotenant
