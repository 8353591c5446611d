#pragma once

#include <sys/types.h>

#include <functional>
#include <vector>

#include "base/time.hpp"

namespace cotenant::testing {

// The living processes in the group that `leader` leads, itself apart, by rising id.
std::vector<pid_t> group_of(pid_t leader);

// Neither gone nor waiting to be reaped.
bool is_alive(pid_t process);

// False if that has not come about after a time that no loaded machine needs.
bool eventually(const std::function<bool()>& holds);

}  // namespace cotenant::testing
