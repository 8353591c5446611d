#pragma once

#include "scenario/scenario.hpp"
#include "scenario/yaml/table.hpp"

namespace cotenant::keys {

const yaml::Table<Scenario>& scenario_table();

yaml::Type<Sharing> sharing();
yaml::Type<TimeSlice> time_slice();
yaml::Type<double> slowdown();

}  // namespace cotenant::keys
