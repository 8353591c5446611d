#include "planning/demand.hpp"

#include <algorithm>

#include "base/overloaded.hpp"
#include "planning/workload_scaling.hpp"
#include "scenario/due_times.hpp"

namespace cotenant {
namespace {

using Offsets = std::vector<Duration>;

std::int64_t rows_within(const Replay& replay, Duration span) {
  return std::ranges::lower_bound(*replay.offsets, span) - replay.offsets->begin();
}

}  // namespace

std::optional<double> rate_of(const Tenant& tenant, Duration duration) {
  if (std::holds_alternative<ClosedLoop>(tenant.arrivals)) return std::nullopt;
  const double pooled = std::visit(
      Overloaded{
          [](const ClosedLoop&) { return 0.0; },
          [&](const Poisson&) { return pooled_rate(tenant); },
          [](const Periodic& periodic) { return 1 / to_seconds(periodic.period); },
          [&](const Replay& replay) {
            return static_cast<double>(rows_within(replay, duration - tenant.start)) / to_seconds(duration);
          },
      },
      tenant.arrivals);
  return pooled / pool_size(tenant);
}

Arrivals faster(Arrivals arrivals, double factor) {
  std::visit(Overloaded{
                 [](ClosedLoop&) {},
                 [&](Poisson& poisson) { poisson.per_second *= factor; },
                 [&](Periodic& periodic) { periodic.period = scaled(periodic.period, 1 / factor); },
                 [&](Replay& replay) {
                   Offsets offsets = *replay.offsets;
                   for (Duration& offset : offsets) offset = scaled(offset, 1 / factor);
                   replay.offsets = std::make_shared<const Offsets>(std::move(offsets));
                 },
             },
             arrivals);
  return arrivals;
}

Tenant divided(Tenant tenant, int replicas) {
  tenant.replicas = replicas;
  tenant.dealt_among = replicas;
  return tenant;
}

Tenant part_of(Tenant tenant, int count) {
  if (count == tenant.replicas) return tenant;
  if (tenant.slo.throughput_per_second)
    *tenant.slo.throughput_per_second *= static_cast<double>(count) / tenant.replicas;
  if (auto* poisson = std::get_if<Poisson>(&tenant.arrivals)) poisson->per_second = pooled_rate(tenant);
  tenant.dealt_among = pool_size(tenant);
  tenant.replicas = count;
  return tenant;
}

Tenant slowed(Tenant tenant, double factor) {
  if (factor == 1) return tenant;
  for (Work& work : tenant.work)
    work.workload = std::make_shared<const Workload>(scaled_workload(*work.workload, 1, factor));
  return tenant;
}

}  // namespace cotenant
