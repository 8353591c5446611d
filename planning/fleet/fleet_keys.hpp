#pragma once

#include "planning/fleet/fleet.hpp"
#include "scenario/yaml/table.hpp"

namespace cotenant::keys {

const yaml::Table<planning::Fleet>& fleet_table();

}  // namespace cotenant::keys
