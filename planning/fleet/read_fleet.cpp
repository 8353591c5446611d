#include "planning/fleet/read_fleet.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/readable.hpp"
#include "planning/fleet/fleet_keys.hpp"
#include "planning/sizing/sizing_inputs.hpp"
#include "scenario/keys/tenant_keys.hpp"
#include "scenario/yaml/scalars.hpp"
#include "scenario/yaml/words.hpp"
#include "workloads/card_change.hpp"
#include "workloads/prepare.hpp"

namespace cotenant::planning {
namespace {

bool has_log(const Service& service) {
  return std::holds_alternative<Replay>(service.tenant.arrivals);
}

}  // namespace

Fleet fleet_from(const yaml::Value& document) {
  yaml::require_version(document, "fleet");
  if (const auto tenants = document.find("tenants")) {
    tenants->fail("this is a scenario, for `cotenant size`; a fleet lists `gpus` and `services`");
  }
  Fleet fleet = keys::fleet_table().read(document);
  fleet.run.file = document.file();
  if (fleet.run.name.empty()) fleet.run.name = yaml::shown(fleet.run.file.stem().string());
  for (const Service& service : fleet.services) {
    for (std::string& warning : keys::warnings_about(service.tenant))
      fleet.run.warnings.push_back(std::move(warning));
  }
  return fleet;
}

void prepare(Fleet& fleet) {
  if (!fleet.run.duration_given && std::ranges::any_of(fleet.services, has_log))
    fleet.run.duration += fleet.run.warmup;
  if (fleet.run.warmup >= fleet.run.duration) {
    throw InputError({.file = fleet.run.file, .key = "warmup"},
                     fmt::format("{} leaves nothing to measure; it must be less than `duration`, {}",
                                 readable(fleet.run.warmup), readable(fleet.run.duration)));
  }
  // A trace that names no card is taken to be from the first type.
  Scenario all = fleet.run;
  all.gpu = fleet.types.front().profile;
  for (const Service& service : fleet.services) all.tenants.push_back(service.tenant);
  workloads::prepare_as_traced(all, nullptr);
  for (std::size_t index = 0; index < all.tenants.size(); ++index) {
    fleet.services[index].tenant = std::move(all.tenants[index]);
  }
  fleet.run.warnings = std::move(all.warnings);
  for (const GpuType& type : fleet.types) tenants_on(fleet, type);
}

std::vector<Tenant> tenants_on(const Fleet& fleet, const GpuType& type) {
  std::vector<Tenant> allowed;
  for (const Service& service : fleet.services) {
    if (service.may_use(type)) allowed.push_back(service.tenant);
  }
  workloads::move_to_card(
      allowed, *type.profile, type.slowdown,
      fmt::format("`slowdown: 2.5` for the GPU type {} on line {}", type.name, type.where.line));
  std::vector<Tenant> tenants;
  tenants.reserve(fleet.services.size());
  auto next = allowed.begin();
  for (const Service& service : fleet.services)
    tenants.push_back(service.may_use(type) ? *next++ : service.tenant);
  return tenants;
}

Fleet load_fleet(const std::filesystem::path& file) {
  Fleet fleet = fleet_from(yaml::Value::from_file(file));
  prepare(fleet);
  for (Service& service : fleet.services) complete_for_sizing(service.tenant);
  return fleet;
}

const yaml::Shape& fleet_shape() {
  static const yaml::Shape shape = keys::fleet_table().shape();
  return shape;
}

}  // namespace cotenant::planning
