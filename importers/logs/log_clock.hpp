#pragma once

#include <span>
#include <string>
#include <vector>

#include "scenario/arrivals.hpp"

// Puts the dated logs of one scenario on one clock, so that what happened at once is replayed at once.
namespace cotenant::importers {

// The moment from which a dated log's offsets count.
struct LogOrigin {
  Duration since_1970{};
  // "UTC" where the moment is certain. Else the abbreviation that the log gives, if any.
  std::string zone;
};

// The part of a dated log that is replayed.
struct DatedStretch {
  const LogSource* source = nullptr;
  LogOrigin start;
  Duration length{};
};

// How long after the shared origin each stretch begins. Refuses logs that were not kept over the same time,
// unless their sources say how to line them up.
std::vector<Duration> delays_on_one_clock(std::span<const DatedStretch> stretches);

}  // namespace cotenant::importers
