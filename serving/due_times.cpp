#include "serving/due_times.hpp"

#include <algorithm>
#include <boost/random/exponential_distribution.hpp>

#include "base/overloaded.hpp"

namespace cotenant::serving {
namespace {

// Random arrivals that are dealt at random are random arrivals again, so each replica can draw its own.
bool is_drawn_by_each(const Tenant& tenant) {
  return std::holds_alternative<Poisson>(tenant.arrivals) && tenant.balancer == Balancer::random;
}

}  // namespace

DueTimes::DueTimes(const Scenario& scenario, const Tenant& tenant, int replica)
    : tenant_(&tenant),
      receivers_(is_drawn_by_each(tenant) ? 1 : pool_size(tenant)),
      demand_(replica / receivers_),
      start_(run_start + tenant.start),
      stop_(run_start + scenario.duration),
      random_(random_for(scenario.seed, "arrivals of " + tenant.name, demand_)) {
  if (std::holds_alternative<Poisson>(tenant.arrivals))
    per_second_ = pooled_rate(tenant) * receivers_ / pool_size(tenant);
  if (!tenant.phases.empty()) start_ += tenant.phases[replica - replica % receivers_];
  due_ = start_;
  advance();
}

void DueTimes::advance() {
  if (due_ == never) return;
  ++row_;
  due_ =
      std::visit(Overloaded{
                     [](const ClosedLoop&) { return never; },
                     [&](const Poisson&) {
                       const double gap = boost::random::exponential_distribution<>(per_second_)(random_);
                       return due_ + from_seconds(std::min(gap, to_seconds(stop_ - run_start)));
                     },
                     [&](const Periodic& periodic) { return start_ + periodic.period * row_; },
                     [&](const Replay& replay) {
                       return row_ < std::ssize(*replay.offsets) ? start_ + (*replay.offsets)[row_] : never;
                     },
                 },
                 tenant_->arrivals);
  if (due_ >= stop_) due_ = never;
}

}  // namespace cotenant::serving
