#pragma once

#include "worker/device.hpp"

namespace cotenant::worker {

// The whole life of a worker, in a process that the orchestrator has just forked.
[[noreturn]] void run_worker(const Assignment& assignment, OpenContext& open_context);

}  // namespace cotenant::worker
