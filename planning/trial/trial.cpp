#include "planning/trial/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>
#include <span>
#include <tuple>

#include "base/readable.hpp"
#include "planning/trial/effort.hpp"
#include "planning/trial/model_error.hpp"
#include "workloads/demand.hpp"
#include "workloads/window_text.hpp"

namespace cotenant::planning {
namespace {

// Half the width of the 95% interval of a figure pooled over runs, from what each run gave alone. Runs
// without a finite figure are left out; 0 with fewer than two.
double seed_spread(double pooled, std::span<const double> runs) {
  double squares = 0;
  double count = 0;
  for (const double run : runs) {
    if (!std::isfinite(run)) continue;
    // Around the pooled figure and not the runs' mean: a percentile of one short run is biased.
    squares += (run - pooled) * (run - pooled);
    ++count;
  }
  if (count < 2 || !std::isfinite(pooled)) return 0;
  return quantile(boost::math::students_t(count - 1), 0.975) * std::sqrt(squares / (count - 1) / count);
}

constexpr double endless = std::numeric_limits<double>::infinity();
// From here on a short run cannot tell a queue that grows from one that does not.
constexpr double heavy_load = 0.9;

double microseconds_of(const analysis::BoundOutcome& outcome) {
  return outcome.observed ? to_microseconds(*outcome.observed) : endless;
}

// In hundredths, for a log in its busiest minute. Each instance is one thread.
double cores_to_request(const Tenant& tenant, double mean) {
  const double cores = std::min<double>(mean * workloads::peak_to_mean(tenant, 1min), tenant.instances);
  return std::max(1.0, std::ceil(100 * cores)) / 100;
}

double share_of_late(const analysis::TenantLatency& tenant, std::size_t bound) {
  if (const analysis::WorstWindow* window = tenant.deciding_window(bound))
    return static_cast<double>(window->late) / static_cast<double>(window->values);
  return static_cast<double>(tenant.late[bound] + tenant.unfinished) /
         std::max(static_cast<double>(tenant.of(tenant.slo.latency[bound].of).count() + tenant.unfinished),
                  1.0);
}

// Gathers the conditions that a trial must meet.
class Jury {
 public:
  Jury(const Scenario& scenario, std::span<const Sample> samples, const Criteria& criteria)
      : scenario_(scenario), samples_(samples), criteria_(criteria), usable_(1 - criteria.headroom) {}

  Trial verdict() && {
    trial_.runs = static_cast<int>(samples_.size());
    trial_.duration = scenario_.duration;
    for (const Sample& sample : samples_) trial_.memory = std::max(trial_.memory, sample.memory);
    for (std::size_t index = 0; index < scenario_.tenants.size(); ++index) hear(index);
    check_memory();
    trial_.certain = trial_.miss ? surely_missed_ : !maybe_missed_;
    trial_.close = trial_.close && !clearly_missed_;
    if (clearly_missed_) trial_.shortfall = trial_.unsettled = 0;
    return std::move(trial_);
  }

 private:
  // How a figure stands to its limit, where above 1 is a miss: as estimated, and at the ends of its
  // intervals.
  struct Standing {
    double share = 0;
    double spread = 0;
    double model_error = 0;
  };

  void weigh(Standing standing, bool met, Miss miss) {
    const auto [share, spread, error] = standing;
    trial_.pressure = std::max(trial_.pressure, share);
    if (miss.limit != Limit::memory) trial_.time_pressure = std::max(trial_.time_pressure, share);
    maybe_missed_ = maybe_missed_ || highest_real(share + spread, error) > 1;
    if (met) {
      trial_.close = trial_.close || share + spread > 1;
      return;
    }
    (share - spread > 1 ? clearly_missed_ : trial_.close) = true;
    surely_missed_ = surely_missed_ || lowest_real(share - spread, error) > 1;
    // A tenant that is out of memory also misses its SLO, and an overloaded one its latency: name the first.
    constexpr std::array precedence{Limit::memory, Limit::clients, Limit::latency, Limit::throughput};
    if (!trial_.miss ||
        std::ranges::find(precedence, miss.limit) < std::ranges::find(precedence, trial_.miss->limit)) {
      trial_.miss = std::move(miss);
    }
  }

  [[nodiscard]] static Estimate estimate(double value, double spread, double model_error) {
    return {.value = value,
            .low = lowest_real(std::max(0.0, value - spread), model_error),
            .high = highest_real(value + spread, model_error)};
  }

  [[nodiscard]] analysis::ErrorShares error_of(const TenantTrial& tenant) const {
    const auto found = criteria_.model_errors.find(tenant.name);
    return found == criteria_.model_errors.end() ? analysis::ErrorShares{} : found->second;
  }

  template <typename Figure>
  [[nodiscard]] double spread_of(std::size_t tenant, double pooled, Figure figure) const {
    std::vector<double> runs;
    runs.reserve(samples_.size());
    for (const Sample& sample : samples_) runs.push_back(figure(sample.tenants[tenant]));
    return seed_spread(pooled, runs);
  }

  [[nodiscard]] std::string with_headroom() const {
    return criteria_.headroom > 0 ? fmt::format(" with {:g}% headroom", 100 * criteria_.headroom) : "";
  }

  void hear(std::size_t index) {
    const Tenant& tenant = scenario_.tenants[index];
    TenantTrial outcome{.name = tenant.name, .replicas = tenant.replicas, .phases = tenant.phases};
    analysis::TenantLatency pooled;
    double cores = 0;
    for (const Sample& sample : samples_) {
      const TenantSample& run = sample.tenants[index];
      pooled.merge(run.requests);
      outcome.requests += run.finished;
      outcome.unfinished += run.unfinished;
      outcome.replica_memory = std::max(outcome.replica_memory, run.replica_memory);
      cores += run.cpu_cores / static_cast<double>(samples_.size());
    }
    const auto falls_behind = [&](const Sample& sample) { return sample.tenants[index].requests.overloaded; };
    pooled.overloaded = 2 * std::ranges::count_if(samples_, falls_behind) > std::ssize(samples_);
    outcome.status = pooled.status;
    outcome.worst_window = pooled.worst_window();
    if (tenant.llm) outcome.engine = tenant.llm->engine;
    trial_.cpu_cores[tenant.name] = cores_to_request(tenant, cores);
    if (const analysis::Distribution& latency = pooled.latency; !latency.empty()) {
      outcome.latency = {latency.mean(), latency.quantile(0.5), latency.quantile(0.95),
                         latency.quantile(0.99), latency.max()};
    }
    if (const auto slo = pooled.slo_outcome()) {
      outcome.slo_met = slo->met;
      for (std::size_t bound = 0; bound < slo->latency.size(); ++bound)
        check_bound(index, bound, slo->latency[bound],
                    slo->latency[bound].bound.of == Metric::itl ? pooled.itl.count() : outcome.requests,
                    pooled.deciding_window(bound), outcome);
      for (std::size_t bound = 0; bound < slo->latency.size(); ++bound)
        doubt_tail(index, bound, pooled, outcome);
    }
    check_throughput(index, pooled, outcome);
    if (!std::holds_alternative<ClosedLoop>(tenant.arrivals)) check_queue(index, pooled, outcome);
    if (pooled.failed()) {
      const bool no_room = pooled.status == ReplicaStatus::out_of_memory;
      weigh({.share = endless}, false,
            {no_room ? Limit::memory : Limit::clients, tenant.name,
             no_room ? fmt::format("a replica of {} runs out of memory", tenant.name)
                     : fmt::format("a replica of {} ends as {}", tenant.name, to_string(pooled.status))});
    }
    trial_.tenants.push_back(std::move(outcome));
  }

  void check_bound(std::size_t tenant, std::size_t index, const analysis::BoundOutcome& pooled,
                   std::int64_t values, const analysis::WorstWindow* window, TenantTrial& outcome) {
    const LatencyBound& bound = pooled.bound;
    const double value = microseconds_of(pooled);
    const double spread = spread_of(tenant, value, [&](const TenantSample& run) {
      return microseconds_of(run.requests.slo_outcome()->latency[index]);
    });
    const double limit = to_microseconds(bound.limit) * usable_;
    const bool met = pooled.met && value <= limit;
    const double error = error_of(outcome).of(bound);
    outcome.bounds.push_back({.bound = bound, .microseconds = estimate(value, spread, error), .met = met});

    const auto due = static_cast<double>(values + outcome.unfinished);
    trial_.shortfall = std::max(trial_.shortfall, requests_for(bound) / std::max(due, 1.0));

    const std::string figure = pooled.observed ? readable(*pooled.observed)
                               : due > 0       ? "endless"
                                               : "unknown, for no request is due";
    // Without a request there is no telling, and a longer run may bring some.
    const Standing standing = due > 0 ? Standing{value / limit, spread / limit, error} : Standing{.share = 1};
    weigh(standing, met,
          {Limit::latency, outcome.name,
           fmt::format("{} of {} is {}{}, against {}{}", bound.key, outcome.name, figure,
                       window != nullptr ? " in " + workloads::window_name(*window) : "",
                       readable(bound.limit), with_headroom())});
  }

  // A figure can lie well within its limit and yet be one small change away from far beyond it.
  void doubt_tail(std::size_t tenant, std::size_t index, const analysis::TenantLatency& pooled,
                  const TenantTrial& outcome) {
    const BoundEstimate& estimate = outcome.bounds[index];
    if (!estimate.met) return;
    const double error = error_of(outcome).of(estimate.bound);
    const double quantile = estimate.bound.quantile.value_or(0);
    if (quantile > 0 && quantile < 1) {
      // Where a rare neighbour makes a few requests very late, a few more of them move the percentile.
      const double late = share_of_late(pooled, index);
      const double spread = spread_of(
          tenant, late, [&](const TenantSample& run) { return share_of_late(run.requests, index); });
      trial_.close = trial_.close || late + spread > 1 - quantile;
      maybe_missed_ = maybe_missed_ || highest_real(late + spread, error) > 1 - quantile;
    }
    // Where chance decides, a longer run has a longer tail than was seen.
    const analysis::WorstWindow* window = pooled.deciding_window(index);
    const std::int64_t values = window != nullptr                  ? window->values
                                : estimate.bound.of == Metric::itl ? pooled.itl.count()
                                                                   : outcome.requests;
    const bool unseen = quantile == 1 || 2 * static_cast<double>(values) < requests_for(estimate.bound);
    const Metric metric = estimate.bound.of;
    const auto longest = [&](const analysis::TenantLatency& run) {
      return run.of(metric).empty() ? 0 : to_seconds(run.of(metric).max());
    };
    if (!unseen || spread_of(tenant, longest(pooled),
                             [&](const TenantSample& run) { return longest(run.requests); }) == 0)
      return;
    const double beyond =
        ratio(2 * pooled.of(metric).max() - pooled.of(metric).quantile(0.5), estimate.bound.limit);
    maybe_missed_ = maybe_missed_ || highest_real(beyond, error) > usable_;
  }

  void check_throughput(std::size_t tenant, const analysis::TenantLatency& pooled, TenantTrial& outcome) {
    const double value = pooled.throughput_per_second();
    const double spread = spread_of(
        tenant, value, [](const TenantSample& run) { return run.requests.throughput_per_second(); });
    outcome.throughput_per_second = estimate(value, spread, error_of(outcome).p50);
    const std::optional<double> promised = scenario_.tenants[tenant].slo.throughput_per_second;
    if (!promised) return;
    outcome.promised_per_second = promised;
    const Tenant& asked = scenario_.tenants[tenant];
    const bool closed = std::holds_alternative<ClosedLoop>(asked.arrivals);
    // An open loop that keeps up serves what it is offered, whatever chance and the model's error make of it.
    // Its load has the headroom.
    const bool keeps_up = !closed && !pooled.overloaded && !pooled.failed() && !works_only_once(asked);
    const double served = keeps_up ? *workloads::rate_of(asked) * asked.replicas * (1 + 1e-9) : value;
    const double needed = closed ? *promised / usable_ : *promised;
    const Standing standing =
        served > 0 ? Standing{needed / served, keeps_up ? 0 : needed * spread / (value * value),
                              closed ? error_of(outcome).p50 : 0}
                   : Standing{.share = endless};
    if (keeps_up) outcome.slo_met = served >= needed && pooled.slo_outcome()->latency_met();
    weigh(standing, served >= needed,
          {Limit::throughput, outcome.name,
           fmt::format("{} serves {:.1f}/s, against {:g}/s{}", outcome.name, served, *promised,
                       closed ? with_headroom() : "")});
  }

  void check_queue(std::size_t tenant, const analysis::TenantLatency& pooled, TenantTrial& outcome) {
    double load = 0;
    std::size_t growing = 0;
    for (const Sample& sample : samples_) {
      load += sample.tenants[tenant].load / static_cast<double>(samples_.size());
      growing += sample.tenants[tenant].requests.overloaded ? 1 : 0;
    }
    outcome.load = load;
    outcome.queue_grows = pooled.overloaded;
    if (std::ranges::find(criteria_.best_effort, outcome.name) != criteria_.best_effort.end()) return;

    if (outcome.queue_grows) {
      const double offered =
          static_cast<double>(pooled.latency.count() + pooled.unfinished) / to_seconds(pooled.window);
      const double share = std::max(offered / outcome.throughput_per_second.value, 1.0) / usable_;
      weigh({share, growing < samples_.size() ? share - 1 : 0, error_of(outcome).p50}, false,
            {Limit::throughput, outcome.name,
             fmt::format("the queue of {} grows without bound", outcome.name)});
      return;
    }
    trial_.close = trial_.close || growing > 0 || load > heavy_load;
    if (std::holds_alternative<Poisson>(scenario_.tenants[tenant].arrivals)) {
      // A run starts with empty queues, which take the longer to fill the less time there is to spare.
      const double needed = 4 * load / std::pow(1 - std::min(load, 0.98), 2);
      const double had =
          static_cast<double>(outcome.requests) / static_cast<double>(samples_.size()) / outcome.replicas;
      trial_.unsettled = std::max(trial_.unsettled, needed / std::max(had, 1.0));
    }
    weigh({.share = load / usable_, .model_error = error_of(outcome).p50},
          criteria_.headroom == 0 || load <= usable_,
          {Limit::throughput, outcome.name,
           fmt::format("{} is busy {:.0f}% of the time, against {:g}%", outcome.name, 100 * load,
                       100 * usable_)});
  }

  void check_held(Bytes held, Bytes capacity, const std::string& tenant, const std::string& what) {
    const double share = static_cast<double>(held.count) / (static_cast<double>(capacity.count) * usable_);
    weigh({.share = share}, share <= 1,
          {Limit::memory, tenant,
           fmt::format("{} {}, against {}{}", what, readable(held), readable(capacity), with_headroom())});
  }

  void check_memory() {
    if (!scenario_.mode().partitions)
      check_held(trial_.memory, scenario_.gpu->memory, "", "the replicas hold");
    for (std::size_t index = 0; index < trial_.tenants.size(); ++index) {
      const TenantTrial& tenant = trial_.tenants[index];
      std::optional<Bytes> limit = criteria_.replica_memory_limit;
      if (scenario_.mode().partitions) {
        const auto& profiles = scenario_.gpu->mig;
        const auto instance =
            std::ranges::find(profiles, scenario_.tenants[index].mig_profile, &MigProfile::name);
        if (instance != profiles.end()) limit = instance->memory;
      }
      if (limit)
        check_held(tenant.replica_memory, *limit, tenant.name,
                   fmt::format("a replica of {} holds", tenant.name));
    }
  }

  const Scenario& scenario_;
  std::span<const Sample> samples_;
  const Criteria& criteria_;
  double usable_;
  Trial trial_;
  bool maybe_missed_ = false;
  bool clearly_missed_ = false;  // Beyond the spread between seeds.
  bool surely_missed_ = false;   // Beyond the model's error too.
};

auto nearness_to_limit(const TenantTrial& tenant) {
  double nearness = tenant.bounds.empty() && tenant.latency ? to_seconds(tenant.latency->p99) : 0;
  for (const BoundEstimate& estimate : tenant.bounds) nearness = std::max(nearness, estimate.share());
  return std::tuple(is_failure(tenant.status), tenant.slo_met == false, nearness);
}

}  // namespace

std::string_view to_string(Limit limit) {
  constexpr std::array names{"latency", "memory", "throughput", "clients"};
  return names.at(static_cast<std::size_t>(limit));
}

double requests_for(const LatencyBound& bound) {
  // Twenty beyond the percentile; a mean or a maximum is sampled as a p99 is.
  const double quantile = bound.quantile.value_or(1);
  return 20 / (quantile < 1 ? 1 - quantile : 0.01);
}

double cpu_cores_of(const Scenario& scenario, const Trial& trial) {
  double cores = 0;
  for (const Tenant& tenant : scenario.tenants) cores += tenant.replicas * trial.cpu_cores.at(tenant.name);
  return std::round(100 * cores) / 100;
}

Trial worse_of(Trial first, Trial second) {
  const bool surely_misses = !first.may_fit() || !second.may_fit();
  const bool surely_fits = first.surely_fits() && second.surely_fits();
  const auto badness = [](const Trial& trial) {
    return std::tuple(!trial.fits(), trial.pressure, trial.time_pressure);
  };
  if (badness(second) > badness(first)) std::swap(first, second);
  first.certain = surely_misses || surely_fits;
  first.time_pressure = std::max(first.time_pressure, second.time_pressure);
  first.on_stretches = first.on_stretches || second.on_stretches;
  first.shortest_run = std::max(first.shortest_run, second.shortest_run);
  for (const auto& [tenant, cores] : second.cpu_cores)
    first.cpu_cores[tenant] = std::max(first.cpu_cores[tenant], cores);
  return first;
}

Trial worst_of_mixes(Trial first, Trial second) {
  std::vector<TenantTrial> tenants = first.tenants;
  for (const TenantTrial& tenant : second.tenants) {
    const auto known = std::ranges::find(tenants, tenant.name, &TenantTrial::name);
    if (known == tenants.end()) {
      tenants.push_back(tenant);
    } else if (nearness_to_limit(tenant) > nearness_to_limit(*known)) {
      *known = tenant;
    }
  }
  const Bytes memory = std::max(first.memory, second.memory);
  Trial worst = worse_of(std::move(first), std::move(second));
  // A mix that cannot start has no figures, and the others' must not stand for it.
  if (worst.tenants.empty()) return worst;
  worst.tenants = std::move(tenants);
  worst.memory = memory;
  return worst;
}

Trial judge(const Scenario& scenario, std::span<const Sample> samples, const Criteria& criteria) {
  return Jury(scenario, samples, criteria).verdict();
}

}  // namespace cotenant::planning
