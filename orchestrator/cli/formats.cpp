#include "orchestrator/cli/formats.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/readable.hpp"
#include "planning/fleet/read_fleet.hpp"
#include "planning/sizing/sizing_inputs.hpp"
#include "scenario/ignored_keys.hpp"
#include "scenario/keys/scenario_keys.hpp"
#include "scenario/read_profile.hpp"
#include "scenario/read_scenario.hpp"
#include "sim/simulate.hpp"
#include "workloads/prepare.hpp"
#include "workloads/whole_logs.hpp"

namespace cotenant::cli {
namespace {

// A program without a workload is valid, but only for `run`.
bool can_be_simulated(const Scenario& scenario) {
  return std::ranges::none_of(scenario.tenants, [](const Tenant& tenant) { return tenant.work.empty(); });
}

Findings check_scenario(const yaml::Value& document) {
  Scenario scenario = scenario_from(document);
  workloads::prepare(scenario);
  for (std::string& warning : workloads::warnings_of_length(scenario))
    scenario.warnings.push_back(std::move(warning));
  if (scenario.gpu && can_be_simulated(scenario)) sim::check(scenario);
  std::ranges::copy(ignored_keys(scenario), std::back_inserter(scenario.warnings));
  return {.summary = fmt::format("{}, {}, {} under {}", counted(std::ssize(scenario.tenants), "tenant"),
                                 counted(std::ssize(replicas_of(scenario)), "replica"),
                                 readable(scenario.duration), to_string(scenario.sharing)),
          .warnings = scenario.warnings};
}

Findings check_profile(const yaml::Value& document) {
  const GpuProfile profile = profile_from(document);
  return {.summary = fmt::format("{}, {}, {}", profile.name, counted(profile.sm_count, "SM"),
                                 readable(profile.memory))};
}

Findings check_fleet(const yaml::Value& document) {
  planning::Fleet fleet = planning::fleet_from(document);
  prepare(fleet);
  for (const planning::Service& service : fleet.services) {
    if (const auto lack = planning::lack_for_sizing(service.tenant)) fleet.run.warnings.push_back(*lack);
  }
  return {.summary = fmt::format("{} on {}", counted(std::ssize(fleet.services), "service"),
                                 counted(std::ssize(fleet.types), "GPU type")),
          .warnings = fleet.run.warnings};
}

}  // namespace

const std::vector<Format>& formats() {
  static const std::vector<Format> all{
      {.name = "scenario",
       .guide = "scenarios.md",
       .marks = {"tenants"},
       .shape = [] { return keys::scenario_table().shape(); },
       .check = check_scenario},
      {.name = "profile",
       .guide = "gpu-profiles.md",
       .marks = {"like", "generation", "sm_count", "sm", "slicing"},
       .shape = profile_shape,
       .check = check_profile},
      {.name = "fleet",
       .guide = "planning.md",
       .marks = {"services", "gpus"},
       .shape = planning::fleet_shape,
       .check = check_fleet},
  };
  return all;
}

}  // namespace cotenant::cli
