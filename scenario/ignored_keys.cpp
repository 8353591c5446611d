#include "scenario/ignored_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace cotenant {
namespace {

// Of the streams into which it launches kernels. A trace's priorities are no keys.
std::set<int> written_priorities(const Tenant& tenant) {
  std::set<int> priorities;
  for (const Work& work : tenant.work) {
    if (work.trace) continue;
    for (const StepList& request : work.workload->requests) {
      for (const Step& step : request) {
        if (const auto* launches = std::get_if<Launches>(&step))
          priorities.insert(work.workload->streams[launches->stream].priority);
      }
    }
  }
  return priorities;
}

std::string ignored_under(const Scenario& scenario, std::string_view key, std::string_view reason) {
  return fmt::format("`{}` has no effect under {}: {}", key, to_string(scenario.sharing), reason);
}

std::string ignored_on_card(const Scenario& scenario, std::string_view key, std::string_view reason) {
  return fmt::format("`{}` has no effect on the {}: {}", key, scenario.gpu->name, reason);
}

std::optional<std::string> ignored_mps_threads(const Scenario& scenario, const Tenant& tenant) {
  if (!tenant.mps_thread_percent) return std::nullopt;
  if (!scenario.mode().has_server) return ignored_under(scenario, "mps_threads", "it needs `sharing: mps`");
  if (!scenario.gpu || limits_mps_threads(*scenario.gpu)) return std::nullopt;
  return ignored_on_card(scenario, "mps_threads", "MPS limits a client only from Volta on");
}

std::optional<std::string> ignored_mig(const Scenario& scenario, const Tenant& tenant) {
  if (scenario.mode().partitions || (tenant.mig_profile.empty() && tenant.mig_instance.empty()))
    return std::nullopt;
  return ignored_under(scenario, "mig", "it needs `sharing: mig`");
}

std::optional<std::string> ignored_priority(const Scenario& scenario, const Tenant& tenant) {
  const std::set<int> priorities = written_priorities(tenant);
  if (priorities.empty() || *priorities.begin() == 0) return std::nullopt;
  if (scenario.gpu && scenario.gpu->most_urgent_priority == 0)
    return ignored_on_card(scenario, "priority", "its streams have no priorities");
  if (priorities.size() > 1 || scenario.mode().shares_sms) return std::nullopt;
  return ignored_under(
      scenario, "priority",
      "it ranks only the streams of one process, and all of this tenant's kernels have the same");
}

std::optional<std::string> ignored_isolation(const Scenario& scenario, const Tenant& tenant) {
  if (tenant.isolation == Isolation::memory && scenario.mode().isolation < Isolation::memory)
    return ignored_under(scenario, "isolation: memory", "only `sharing: mig` keeps tenants' memory apart");
  if (tenant.isolation == Isolation::faults && scenario.mode().shares_sms)
    return ignored_under(scenario, "isolation: faults", "one tenant's GPU fault can stop all the others");
  return std::nullopt;
}

std::optional<std::string> ignored_balancer(const Scenario& /*scenario*/, const Tenant& tenant) {
  if (tenant.balancer == Balancer::random || tenant.replicas == 1 || pool_size(tenant) > 1)
    return std::nullopt;
  return "`balancer` has no effect unless the replicas share a demand, as with `spread: true` or `size "
         "--divide`";
}

bool takes_turns(const Scenario& scenario) {
  if (!scenario.mode().partitions) return !scenario.mode().shares_sms;
  return std::ranges::any_of(scenario.tenants,
                             [](const Tenant& tenant) { return !tenant.mig_instance.empty(); });
}

}  // namespace

std::vector<std::string> ignored_keys(const Scenario& scenario) {
  std::vector<std::string> warnings;
  if (scenario.time_slice != TimeSlice::standard && !takes_turns(scenario))
    warnings.push_back(ignored_under(scenario, "time_slice", "no replicas take turns"));
  for (const Tenant& tenant : scenario.tenants) {
    for (const auto rule :
         {ignored_mps_threads, ignored_mig, ignored_priority, ignored_isolation, ignored_balancer}) {
      if (const auto warning = rule(scenario, tenant)) warnings.push_back(tenant.name + ": " + *warning);
    }
  }
  return warnings;
}

}  // namespace cotenant
