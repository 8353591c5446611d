#pragma once

#include <filesystem>

#include "planning/fleet/fleet.hpp"
#include "scenario/yaml/shape.hpp"
#include "scenario/yaml/value.hpp"

// These throw an InputError.
namespace cotenant::planning {

// Without its traces and logs.
Fleet fleet_from(const yaml::Value& document);

// Imports them, as `prepare` does for a scenario.
void prepare(Fleet& fleet);

// By service, at the speed of that type of GPU.
std::vector<Tenant> tenants_on(const Fleet& fleet, const GpuType& type);

// Ready to be planned.
Fleet load_fleet(const std::filesystem::path& file);

const yaml::Shape& fleet_shape();

}  // namespace cotenant::planning
