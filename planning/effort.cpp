#include "planning/effort.hpp"

#include <algorithm>
#include <cmath>

#include "planning/parallel.hpp"

namespace cotenant {
namespace {

constexpr double refinement_factor = 4;
constexpr Duration longest_run = 24h;

bool ends_its_process(const Work& work) {
  return std::ranges::any_of(work.workload->requests, [](const Request& request) {
    return std::ranges::any_of(request, [](const Step& step) { return std::holds_alternative<Exit>(step); });
  });
}

// What one request costs the simulator, in kernel launches.
double launches_of(const Tenant& tenant) {
  constexpr double for_any_request = 20;
  double launches = for_any_request;
  for (const Step& step : tenant.work.front().workload->requests.front()) {
    const auto* run = std::get_if<Launches>(&step);
    if (run == nullptr) continue;
    for (const Kernel& kernel : run->kernels) launches += kernel.repeat;
  }
  return launches;
}

double launches_in(const Scenario& scenario, const Trial& trial) {
  double launches = 1;
  for (std::size_t index = 0; index < trial.tenants.size(); ++index) {
    launches += static_cast<double>(trial.tenants[index].requests) * launches_of(scenario.tenants[index]);
  }
  return launches;
}

bool only_memory_matters(const Scenario& scenario) {
  return std::ranges::all_of(scenario.tenants, [](const Tenant& tenant) {
    return tenant.slo.empty() && std::holds_alternative<ClosedLoop>(tenant.arrivals);
  });
}

void add_samples(std::vector<Sample>& samples, std::size_t total, const Scenario& scenario, int threads) {
  const std::size_t first = samples.size();
  samples.resize(total);
  parallel_for(total - first, threads, [&](std::size_t index) {
    Scenario seeded = scenario;
    seeded.seed += first + index;
    samples[first + index] = simulated_sample(seeded);
  });
}

}  // namespace

bool is_steady(const Scenario& scenario) {
  return std::ranges::none_of(scenario.tenants, [&](const Tenant& tenant) {
    return std::holds_alternative<Replay>(tenant.arrivals) || tenant.max_requests ||
           std::ranges::any_of(tenant.work, ends_its_process) || 10 * tenant.start > scenario.duration;
  });
}

bool can_be_shortened(const Scenario& scenario) {
  return is_steady(scenario) &&
         std::ranges::all_of(scenario.tenants, [](const Tenant& tenant) { return tenant.start == 0s; });
}

Scenario lengthened(Scenario scenario, double factor) {
  scenario.duration = scenario.warmup + scaled(scenario.duration - scenario.warmup, factor);
  return scenario;
}

Trial simulate_trial(const Scenario& scenario, const Criteria& criteria, const Effort& effort) {
  const bool steady = is_steady(scenario);
  Scenario played = scenario;
  std::vector<Sample> samples;
  add_samples(samples, only_memory_matters(scenario) ? 1 : effort.seeds, played, effort.threads);
  for (int refinements = effort.refinements;;) {
    Trial trial = judge(played, samples, criteria);
    // A little over, or chance would leave the next round just short.
    double factor = 1.2 * trial.shortfall * effort.thoroughness;
    if (trial.shortfall * effort.thoroughness <= 1) {
      if (!trial.close || refinements-- == 0) return trial;
      factor = refinement_factor;
    }
    // A run that ends early cannot be lengthened, only repeated; and a log is the same with every seed.
    const double room = steady ? ratio(longest_run, played.duration)
                               : refinement_factor * effort.seeds / static_cast<double>(samples.size());
    const double affordable = std::min(room, effort.launches / launches_in(played, trial));
    if (affordable < 1.2) return trial;
    factor = std::min(factor, affordable);
    const auto runs = static_cast<double>(samples.size());
    if (steady) {
      played = lengthened(std::move(played), factor);
      samples.clear();
    }
    add_samples(samples, static_cast<std::size_t>(steady ? runs : std::ceil(runs * factor)), played,
                effort.threads);
  }
}

}  // namespace cotenant
