#pragma once

#include "scenario/arrivals.hpp"
#include "scenario/yaml/type.hpp"

namespace cotenant::keys {

yaml::Type<Arrivals> arrivals();

// Requests a second, within the limits.
yaml::Type<double> request_rate();

// For the options of `inspect` too.
yaml::Type<Duration> log_from();
yaml::Type<Duration> log_to();
yaml::Type<double> log_speed_up();

}  // namespace cotenant::keys
