#include "analysis/conditions.hpp"

#include <fmt/format.h>

#include <map>

#include "base/readable.hpp"

namespace cotenant::analysis {
namespace {

// Empty for a tenant that may use the whole card.
std::string part_of_the_card(const Scenario& scenario, const Tenant& tenant) {
  if (scenario.mode().partitions && !tenant.mig_profile.empty()) {
    return tenant.mig_instance.empty()
               ? "on MIG " + tenant.mig_profile
               : fmt::format("in one MIG {} ({})", tenant.mig_profile, tenant.mig_instance);
  }
  if (scenario.mode().has_server && tenant.mps_thread_percent)
    return fmt::format("at {}% of the MPS threads", *tenant.mps_thread_percent);
  return "";
}

}  // namespace

std::vector<std::string> conditions_of(const Scenario& scenario, Source source) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> conditions;
  if (scenario.slowdown) conditions.push_back(fmt::format("a kernel slowdown of {:g}×", *scenario.slowdown));
  // A real card keeps its own setting.
  if (source == Source::simulated && scenario.time_slice != TimeSlice::standard &&
      !scenario.mode().shares_sms)
    conditions.push_back(fmt::format("the {} time slice", to_string(scenario.time_slice)));
  std::map<std::string, std::vector<std::string>> tenants_by_part;
  for (const Tenant& tenant : scenario.tenants)
    tenants_by_part[part_of_the_card(scenario, tenant)].push_back(tenant.name);
  tenants_by_part.erase("");
  for (const auto& [part, names] : tenants_by_part) {
    conditions.push_back(names.size() > most_named
                             ? fmt::format("{} {}", counted(std::ssize(names), "tenant"), part)
                             : fmt::format("{} {}", fmt::join(names, ", "), part));
  }
  return conditions;
}

}  // namespace cotenant::analysis
