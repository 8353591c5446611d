#pragma once

#include <string>
#include <vector>

#include "importers/input_file.hpp"
#include "scenario/arrivals.hpp"

namespace cotenant {

struct RequestLog {
  std::string format;    // For people: "CSV".
  std::string column;    // As the file spells it.
  std::string notation;  // For people: "epoch milliseconds".
  // Plain numbers, of which nothing tells the unit.
  bool assumes_seconds = false;
  // Sorted, from the start of the run.
  std::vector<Duration> offsets;
  std::vector<std::string> warnings;
};

// The whole log, as the source's column and unit say. It holds at least one arrival.
RequestLog read_request_log(InputFile& file, const LogSource& source);

// Without a window or a speed-up, so that the log needs no copy.
bool replays_unchanged(const LogSource& source);

// The source's window of a log, sped up. It holds at least one arrival.
std::vector<Duration> replayed_part(const std::vector<Duration>& offsets, const LogSource& source);

}  // namespace cotenant
