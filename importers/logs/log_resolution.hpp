#pragma once

#include <span>

#include "importers/logs/log_rows.hpp"

// The steps in which a log's times advance.
namespace cotenant::importers {

struct Steps {
  std::size_t gaps = 0;  // Between distinct times.
  // The usual gap among the short ones, since rows may be missing. Zero without a gap.
  Duration step{};
  double share_of_one_step = 0;
  double share_of_whole_steps = 0;
};

// The times are sorted.
Steps steps_of(std::span<const Duration> times);

// How much later than its row's time a request may have come. Zero where the times can stand as written.
// Rows that share a rounded time would otherwise arrive as a burst, which the service never saw.
Duration resolution_of(std::span<const Duration> times, const LogRows& rows);

}  // namespace cotenant::importers
