#pragma once

#include "sim/device/sm_array.hpp"
#include "sim/host/launch_list.hpp"
#include "timeline/records.hpp"

namespace cotenant::sim {

// Launches `next` to `last` of a list. The host's calls are not played one by one: when each was made follows
// from the list.
struct KernelRun {
  const LaunchList* list = nullptr;
  int next = 0;
  int last = 0;  // One past it.
  // When the host would have begun the list, had none of its calls blocked.
  Instant host_origin;
  double host_factor = 1;
  Duration launch_to_start{};
  // Later than the calls only where the driver holds work back.
  Instant submitted;

  [[nodiscard]] Instant call_time(int launch) const {
    return host_origin + scaled(list->host_time[launch], host_factor);
  }
  // From when the GPU knows of the launch.
  // Asked for every launch, and the compiler would make a call of it.
  [[nodiscard, gnu::always_inline]] Instant visible(int launch) const {
    if (list->bundles.empty()) return std::max(call_time(launch + 1), submitted) + launch_to_start;
    const LaunchList::Bundle& bundle = list->bundles[launch];
    const Instant early = host_origin + scaled(bundle.awaited_launch, host_factor) - bundle.lead;
    return std::max({early, call_time(launch), submitted}) + launch_to_start;
  }
};

// The kernels at the head of one stream: what an executor sees of it.
class KernelQueue {
 public:
  virtual ~KernelQueue() = default;

  // Told when the run has ended, or after each kernel while `watched`.
  virtual void progressed(Instant now) = 0;

  // From when the GPU knows of the first kernel behind the run, if that has nothing else to wait for.
  [[nodiscard]] virtual Instant follower_known() const = 0;

  // From when the GPU knows of that launch of the run, or of what follows the last.
  [[nodiscard]] Instant known(int launch) const {
    return launch < run->last ? std::max(run->visible(launch), held_until) : follower_known();
  }

  [[nodiscard]] const GridSpec& next_spec() const { return run->list->spec(run->next); }

  // From when the next kernel may start, once the one before it has ended.
  [[nodiscard]] Instant ready() const {
    return std::max(run->visible(run->next), free_since + next_spec().gap);
  }

  ReplicaIndex replica = 0;
  InstanceIndex instance = 0;
  StreamIndex stream = 0;
  int priority = 0;
  SmRange sms;
  double share_of_sms = 1;
  KernelRun* run = nullptr;  // Null while no kernel is at the head and free to go.
  Instant free_since = run_start - 1s;
  Instant held_until;      // The end of the latest copy, or wait for another stream.
  bool offered = false;    // The executor has its kernels,
  std::size_t place = 0;   // and keeps it here.
  bool waiting = false;    // For the executor to take its next kernel.
  bool in_flight = false;  // That kernel has blocks on the SMs.
  bool watched = false;
  // Kernels that follow each other without a pause make one record, which KernelLog builds here.
  ExecutionRecord stretch;
  bool stretch_open = false;
  // One request's kernels run on into the next's, so a stretch must be cut for any record to be sent.
  bool never_pauses = false;
};

}  // namespace cotenant::sim
