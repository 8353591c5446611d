#include "report/page/few_blocks.hpp"

#include "base/overloaded.hpp"
#include "report/page/page_timeline.hpp"
#include "scenario/request_time.hpp"

namespace cotenant::report {
namespace {

double blocks_in(const StepList& request) {
  double blocks = 0;
  for (const Step& step : request) {
    const auto* launches = std::get_if<Launches>(&step);
    if (launches == nullptr) continue;
    for (const Kernel& kernel : launches->kernels) {
      blocks += (kernel.child ? 1.0 + kernel.child->blocks : 1.0) * kernel.blocks * kernel.repeat;
    }
  }
  return blocks;
}

// Of one replica, with the GPU to itself.
double requests_expected(const Tenant& tenant, const StepList& request, double seconds) {
  const double due =
      std::visit(Overloaded{[&](const ClosedLoop& loop) {
                              return tenant.instances * seconds /
                                     (shortest_seconds(request) + to_seconds(loop.think));
                            },
                            [&](const Poisson& poisson) { return poisson.per_second * seconds; },
                            [&](const Periodic& periodic) { return seconds / to_seconds(periodic.period); },
                            [](const Replay& replay) { return static_cast<double>(replay.offsets->size()); }},
                 tenant.arrivals) +
      tenant.instances;
  return tenant.max_requests ? std::min(due, static_cast<double>(*tenant.max_requests)) : due;
}

}  // namespace

bool has_few_blocks(const Scenario& scenario) {
  double blocks = 0;
  for (const Tenant& tenant : scenario.tenants) {
    if (tenant.work.empty()) return false;
    double most = 0;
    for (const Work& work : tenant.work) {
      for (const StepList& request : work.workload->requests) {
        const double each = blocks_in(request);
        if (each > 0)
          most = std::max(most, each * requests_expected(tenant, request, to_seconds(scenario.duration)));
      }
    }
    blocks += most * tenant.replicas;
  }
  return blocks <= PageTimeline::most_of_others;
}

}  // namespace cotenant::report
