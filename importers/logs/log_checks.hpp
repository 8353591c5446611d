#pragma once

#include <span>

#include "importers/logs/log_rows.hpp"

namespace cotenant::importers {

// Refuses a log that may well mean something else than it was read as. `times` are in the rows' order.
void check_reading(std::span<const Duration> times, const LogRows& rows, const LogSource& source);

}  // namespace cotenant::importers
