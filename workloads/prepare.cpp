#include "workloads/prepare.hpp"

#include <fmt/core.h>

#include <map>
#include <tuple>

#include "base/readable.hpp"
#include "importers/import_files.hpp"
#include "scenario/expectations.hpp"
#include "scenario/read_profile.hpp"
#include "scenario/read_scenario.hpp"
#include "scenario/traced_card.hpp"
#include "workloads/batch_sizes.hpp"
#include "workloads/card_change.hpp"
#include "workloads/check_replay.hpp"
#include "workloads/demand.hpp"
#include "workloads/fit_workload.hpp"
#include "workloads/whole_logs.hpp"

namespace cotenant::workloads {
namespace {

class TraceFitter {
 public:
  TraceFitter(Scenario& scenario, const GpuProfile* usual_card)
      : scenario_(scenario), gpu_(scenario.gpu), usual_card_(usual_card) {}

  void fit(Tenant& tenant) {
    std::optional<Bytes> peak;
    for (Work& work : tenant.work) {
      if (!work.trace) continue;
      peak = std::max(peak, work.workload->peak_memory);
      auto& fitted = fitted_[{work.workload, work.trace->solo_latency, work.trace->keeps_traced_pace}];
      if (fitted == nullptr) fitted = std::make_shared<const Workload>(fit(work));
      work.workload = fitted;
    }
    if (!tenant.memory && !tenant.command) tenant.memory = peak;
  }

 private:
  Workload fit(const Work& work) {
    const TraceSource& source = *work.trace;
    Workload traced = *work.workload;
    traced.host_variation = missing_host_variation(traced);
    if (traced.traced_on.empty() && usual_card_ != nullptr) traced.traced_on = usual_card_->name;
    // A scenario for a real run may name no GPU. The fit depends on it only by microseconds of launch
    // latency.
    if (gpu_ == nullptr) gpu_ = load_profile("h100");
    if (!source.solo_latency) {
      if (!source.keeps_traced_pace) require_no_latency(traced, source);
      return traced;
    }
    FittedWorkload fitted = fit_to_solo_latency(traced, *source.solo_latency, gpu_);
    if (fitted.gpu_factor < 0.95) {
      warn(source,
           fmt::format("the traced kernels alone take longer than the solo_latency of {}, so they were "
                       "shortened to {:.0f}%; check that both describe the same request",
                       readable(*source.solo_latency), fitted.gpu_factor * 100));
    } else if (fitted.host_factor > 1.5) {
      warn(source,
           fmt::format("the solo_latency of {} is far above the traced request, so the host's time was "
                       "stretched {:.1f} times; check that both describe the same request",
                       readable(*source.solo_latency), fitted.host_factor));
    }
    return std::move(fitted.workload);
  }

  // A profiler can halve the host's pace.
  void require_no_latency(const Workload& traced, const TraceSource& source) const {
    constexpr double negligible = 0.03;
    const Duration as_traced = solo_median(traced, gpu_);
    const Duration unhindered = solo_median(scaled_workload(traced, 0.5, 1), gpu_);
    if (ratio(as_traced, unhindered) <= 1 + negligible) return;
    throw InputError(
        source.where,
        fmt::format("needs `solo_latency`. A profiler slows the host down: a request took {} in this "
                    "trace, and may really take {}. Give the median latency of one request alone, "
                    "measured without a profiler, or `solo_latency: traced` to keep the trace's times",
                    readable(as_traced), readable(unhindered)));
  }

  void warn(const TraceSource& source, const std::string& problem) {
    scenario_.warnings.push_back(located(source.where, problem));
  }

  Scenario& scenario_;
  ProfilePtr gpu_;
  const GpuProfile* usual_card_;
  // A fleet may name one trace for hundreds of services.
  std::map<std::tuple<std::shared_ptr<const Workload>, std::optional<Duration>, bool>,
           std::shared_ptr<const Workload>>
      fitted_;
};

}  // namespace

void prepare_as_traced(Scenario& scenario, const GpuProfile* written_for) {
  importers::import_files(
      scenario, [&](importers::ImportedWorkload& imported) { check_replay(imported, scenario.gpu); });
  check_expected_names(scenario);
  TraceFitter fitter(scenario, written_for != nullptr ? written_for : scenario.gpu.get());
  for (Tenant& tenant : scenario.tenants) {
    check_batch_sizes(tenant);
    fitter.fit(tenant);
    fill_batch_sizes(tenant);
  }
}

void prepare(Scenario& scenario, const GpuProfile* written_for) {
  prepare_as_traced(scenario, written_for);
  last_as_long_as_logs(scenario);
  if (scenario.gpu) {
    move_to_card(scenario.tenants, *scenario.gpu, scenario.slowdown, slowdown_remedy);
    return;
  }
  for (Tenant& tenant : scenario.tenants) {
    if (tenant.memory_share)
      throw InputError(
          tenant.where,
          "`memory` is a share of the card, and the scenario names none; add `gpu`, or give a size");
    tenant = slowed(std::move(tenant), scenario.slowdown.value_or(1));
  }
}

Scenario load_scenario(const std::filesystem::path& file) {
  Scenario scenario = read_scenario(file);
  prepare(scenario);
  return scenario;
}

}  // namespace cotenant::workloads
