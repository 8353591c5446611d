#pragma once

#include <sys/types.h>

#include <vector>

#include "base/time.hpp"

namespace cotenant {

struct ProcessStatus {
  pid_t pid = 0;
  pid_t parent = 0;
  bool catches_term = false;
  Duration cpu_time{};  // With that of the children that it has reaped.
};

// All processes below this one. Under a keeper none escapes, whichever of them end or change their session.
std::vector<ProcessStatus> descendants();

// What those, and the ones that have ended, have used so far. The system counts it in ticks of 10 ms.
Duration cpu_time_of_descendants();

}  // namespace cotenant
