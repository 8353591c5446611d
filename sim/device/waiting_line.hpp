#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "sim/host/kernel_queue.hpp"

namespace cotenant::sim {

// The streams whose next kernel has not started, earliest first.
class WaitingLine {
 public:
  void add(KernelQueue& queue) {
    heap_.push_back({.ready = queue.ready(), .queue = &queue});
    std::ranges::push_heap(heap_, later);
  }

  [[nodiscard]] Instant first_ready() const { return heap_.empty() ? never : heap_.front().ready; }

  KernelQueue& take_first() {
    std::ranges::pop_heap(heap_, later);
    KernelQueue& queue = *heap_.back().queue;
    heap_.pop_back();
    return queue;
  }

  // After the driver has submitted work that it held back.
  void reorder() {
    for (Entry& entry : heap_) entry.ready = entry.queue->ready();
    std::ranges::make_heap(heap_, later);
  }

  void drop(ReplicaIndex replica) {
    std::erase_if(heap_, [&](const Entry& entry) { return entry.queue->replica == replica; });
    reorder();
  }

 private:
  struct Entry {
    Instant ready;
    KernelQueue* queue = nullptr;
  };

  // Ties fall the same way however the launches were grouped.
  static constexpr auto later = [](const Entry& left, const Entry& right) {
    if (left.ready != right.ready) return left.ready > right.ready;
    return std::tie(left.queue->replica, left.queue->instance, left.queue->stream) >
           std::tie(right.queue->replica, right.queue->instance, right.queue->stream);
  };

  std::vector<Entry> heap_;
};

}  // namespace cotenant::sim
