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
yaml::Type<LogSource::Rows> log_rows();
yaml::Type<Duration> log_resolution();

}  // namespace cotenant::keys
