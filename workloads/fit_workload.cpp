#include "workloads/fit_workload.hpp"

#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>

#include "analysis/latency/latency_analysis.hpp"
#include "sim/simulate.hpp"

namespace cotenant::workloads {
namespace {

// Calls the functions with each host time and each GPU time, and with how often it is spent.
template <typename AnyWorkload, typename OnHost, typename OnGpu>
void for_each_time(AnyWorkload& workload, OnHost on_host, OnGpu on_gpu) {
  for (auto& request : workload.requests) {
    for (auto& step : request) {
      if (auto* cpu = std::get_if<Cpu>(&step)) on_host(cpu->time, 1);
      if (auto* copy = std::get_if<Copy>(&step); copy != nullptr && copy->time) on_gpu(*copy->time, 1);
      if (auto* launches = std::get_if<Launches>(&step)) {
        for (auto& kernel : launches->kernels) {
          on_gpu(kernel.time, kernel.repeat);
          if (kernel.host_time) on_host(*kernel.host_time, kernel.repeat);
        }
      }
    }
  }
}

// The host time of a PyTorch request varies by 5 to 9% on an otherwise idle machine. A trace of a few steps
// shows too little of that, and without it simulated tenants fall into a lockstep that real ones do not.
constexpr double usual_host_variation = 0.06;

// No framework gets faster than this by losing its profiler.
constexpr double least_host_factor = 0.2;
constexpr double largest_host_factor = 1e4;

// Where the rising function `excess` crosses zero, or the end of the range that is nearest to it.
template <typename Excess>
double crossing(Excess excess, double low, double high) {
  const double at_low = excess(low);
  if (at_low >= 0) return low;
  const double at_high = excess(high);
  if (at_high <= 0) return high;
  std::uintmax_t steps = 20;
  const auto close_enough = [](double left, double right) { return right - left < 5e-4 * right; };
  const auto [left, right] =
      boost::math::tools::toms748_solve(excess, low, high, at_low, at_high, close_enough, steps);
  return (left + right) / 2;
}

}  // namespace

WorkTimes mean_times(const Workload& workload) {
  WorkTimes sum;
  for_each_time(
      workload, [&](Duration time, int count) { sum.host += time * count; },
      [&](Duration time, int count) { sum.gpu += time * count; });
  return {.host = sum.host / std::ssize(workload.requests), .gpu = sum.gpu / std::ssize(workload.requests)};
}

Workload scaled_workload(Workload workload, double host_factor, double gpu_factor) {
  for_each_time(
      workload, [&](Duration& time, int) { time = scaled(time, host_factor); },
      [&](Duration& time, int) { time = scaled(time, gpu_factor); });
  return workload;
}

Duration solo_median(Workload workload, const std::shared_ptr<const GpuProfile>& gpu) {
  // Enough requests for a steady median, within a bounded number of launches.
  const WorkTimes times = mean_times(workload);
  const auto requests = std::clamp<std::int64_t>(2s / std::max(times.gpu, Duration{1us}), 31, 401);
  Scenario alone{.gpu = gpu, .duration = 24h * 365};
  alone.tenants.push_back({.max_requests = requests,
                           .work = {{.trace = TraceSource{},
                                     .workload = std::make_shared<const Workload>(std::move(workload))}}});
  NameTable names;
  analysis::LatencyAnalysis analysis(alone);
  sim::simulate(alone, names, analysis);
  return analysis.tenants().front().latency.quantile(0.5);
}

FittedWorkload fit_to_solo_latency(const Workload& traced, Duration solo_latency,
                                   const std::shared_ptr<const GpuProfile>& gpu) {
  const auto excess = [&](double host_factor, double gpu_factor) {
    return ratio(solo_median(scaled_workload(traced, host_factor, gpu_factor), gpu), solo_latency) - 1;
  };
  // The host alone would take twice the latency at this factor.
  const double beyond =
      std::clamp(2 * ratio(solo_latency, std::max(mean_times(traced).host, 1ns)), 1.0, largest_host_factor);
  FittedWorkload fitted;
  fitted.host_factor = crossing([&](double factor) { return excess(factor, 1); }, least_host_factor, beyond);
  if (fitted.host_factor == least_host_factor) {
    fitted.gpu_factor =
        crossing([&](double factor) { return excess(least_host_factor * factor, factor); }, 1e-4, 1);
    fitted.host_factor *= fitted.gpu_factor;
  }
  fitted.workload = scaled_workload(traced, fitted.host_factor, fitted.gpu_factor);
  return fitted;
}

double missing_host_variation(const Workload& traced) {
  double sum = 0;
  double squares = 0;
  for (const StepList& request : traced.requests) {
    const double log_time = std::log(to_microseconds(mean_times({.requests = {request}}).host) + 1);
    sum += log_time;
    squares += log_time * log_time;
  }
  const auto count = static_cast<double>(traced.requests.size());
  const double own_variance = squares / count - (sum / count) * (sum / count);
  return std::sqrt(std::max(0.0, usual_host_variation * usual_host_variation - own_variance));
}

}  // namespace cotenant::workloads
