#pragma once

#include <vector>

#include "importers/traces/host_timeline.hpp"

// Telling the host's waiting from its work. The events are in the order in which their calls returned.
namespace cotenant::importers {

// A loop that polls until the GPU is done becomes one sync; other queries go.
void merge_polling(std::vector<HostEvent>& events);

// While one thread waited and another went on launching, the process was not blocked.
void drop_waits_of_side_threads(std::vector<HostEvent>& events);

// Narrows each `held` from the GPU's whole pause to the part in which the operation was already submitted, as
// behind a host function in a graph, or an event of another GPU.
void find_held_operations(std::vector<HostEvent>& events, bool shares_device);

// A call that returns long after the GPU's work has ended was busy with something else: that is host time.
void end_waits_with_the_gpu(std::vector<HostEvent>& events, Duration inherited_until);

// The part of each submitting call that went beyond its usual cost, where the queue was full or it stalled.
std::vector<Interval> blocked_in_launches(const std::vector<HostEvent>& events);

}  // namespace cotenant::importers
