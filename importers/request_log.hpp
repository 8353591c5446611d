#pragma once

#include <string>
#include <vector>

#include "importers/input_file.hpp"
#include "importers/log_clock.hpp"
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
  Duration length{};  // What the rows cover. It exceeds the last offset.
  // The silence that is likely to have followed, before the next request: one mean gap.
  Duration tail{};
  std::optional<LogOrigin> origin;  // None for relative times.
  std::vector<std::string> warnings;
};

// The whole log, as the source's column and unit say. It holds at least one arrival.
RequestLog read_request_log(InputFile& file, const LogSource& source);

// Without a window or a speed-up, so that the log needs no copy.
bool replays_unchanged(const LogSource& source);

// The source's window of a log, begun after `delay` and then sped up. It holds at least one arrival.
std::vector<Duration> replayed_part(const std::vector<Duration>& offsets, const LogSource& source,
                                    Duration delay = {});

}  // namespace cotenant
