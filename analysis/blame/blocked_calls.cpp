#include "analysis/blame/blocked_calls.hpp"

#include <algorithm>

namespace cotenant::analysis {
namespace {

using Cause = BlockedCalls::Cause;

// Beyond this many groups, further kernels go unnamed.
constexpr std::size_t most_named_groups = 100;

// Drivers queue about a thousand launches; half of that is far more than a program queues by chance.
constexpr int deep_queue = 512;

}  // namespace

std::string_view cuda_name(HostCall call) {
  switch (call) {
    case HostCall::launch:
      return "cudaLaunchKernel";
    case HostCall::copy:
      return "cudaMemcpyAsync";
    case HostCall::alloc:
      return "cudaMalloc";
    case HostCall::alloc_pinned:
      return "cudaMallocHost";
    case HostCall::free:
      return "cudaFree";
    case HostCall::sync:
      return "synchronize";
    case HostCall::record:
      return "cudaEventRecord";
    case HostCall::wait:
      return "cudaStreamWaitEvent";
    case HostCall::query:
      return "cudaEventQuery";
    case HostCall::pause:
      break;
  }
  return "pause";
}

BlockedCallLog::BlockedCallLog(const Scenario& scenario, const NameTable& names)
    : names_(&names), full_queue_(deep_queue) {
  if (scenario.gpu && scenario.gpu->driver.launch_queue > 0) {
    full_queue_ = std::min(full_queue_, scenario.gpu->driver.launch_queue);
  }
  for (const Tenant& tenant : scenario.tenants) hazards_.push_back(hazards_of(tenant));
}

BlockedCallLog::Hazards BlockedCallLog::hazards_of(const Tenant& tenant) {
  Hazards hazards{.launch_blocking = tenant.launch_blocking};
  const auto note = [&](const Step& step, std::int32_t index) {
    if (const auto* copy = std::get_if<Copy>(&step); copy != nullptr && !copy->pinned)
      hazards.pageable_copy_steps.insert(index);
    const auto* launches = std::get_if<Launches>(&step);
    if (launches == nullptr) return;
    for (const Kernel& kernel : launches->kernels) {
      if (kernel.local_memory.count > 0) hazards.local_memory_kernels.insert(kernel.name);
    }
  };
  for (const Work& work : tenant.work) {
    for (const StepList& request : work.workload->requests) {
      for (std::int32_t index = 0; index < std::ssize(request); ++index) note(request[index], index);
    }
  }
  return hazards;
}

Cause BlockedCallLog::cause_of(const Hazards& hazards, const CallRecord& call, bool waited) const {
  if (call.call == HostCall::launch) {
    if (hazards.launch_blocking) return Cause::launch_blocking;
    if (call.queued >= full_queue_) return Cause::full_queue;
    if (hazards.local_memory_kernels.contains(names_->name_of(call.kernel))) return Cause::local_memory;
  }
  if (call.call == HostCall::copy && hazards.pageable_copy_steps.contains(call.step))
    return Cause::pageable_copy;
  return waited ? Cause::own_kernels : Cause::unknown;
}

void BlockedCallLog::add(int tenant, const CallRecord& call, const Stretch* ended) {
  const Duration length = call.end - call.begin;
  // A kernel that ended early in the call was not what kept it, except that these two go on to do work of
  // their own.
  const bool always_waits = call.call == HostCall::free || call.call == HostCall::copy;
  const bool waited = ended != nullptr && (always_waits || call.end - ended->end < length / 4);
  const Cause cause = cause_of(hazards_[tenant], call, waited);
  NameId kernel = waited && cause != Cause::full_queue ? ended->kernel : NameId::none;
  if (groups_.size() >= most_named_groups && !groups_.contains({tenant, call.call, cause, kernel}))
    kernel = NameId::none;

  BlockedCalls& group = groups_[{tenant, call.call, cause, kernel}];
  if (group.count++ == 0) {
    group = {
        .tenant = tenant, .call = call.call, .cause = cause, .kernel = names_->name_of(kernel), .count = 1};
  }
  group.total += length;
  group.queue_depth = std::max(group.queue_depth, call.queued);
  if (length > group.longest || (length == group.longest && call.begin < group.longest_at)) {
    group.longest = length;
    group.longest_at = call.begin;
  }
}

std::vector<BlockedCalls> BlockedCallLog::groups() const {
  std::vector<BlockedCalls> groups;
  groups.reserve(groups_.size());
  for (const auto& [key, group] : groups_) groups.push_back(group);
  std::ranges::stable_sort(groups, std::greater{}, &BlockedCalls::total);
  return groups;
}

}  // namespace cotenant::analysis
