#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenario/step.hpp"
#include "timeline/sink.hpp"

namespace cotenant::sim {

// The memory of a GPU or of a MIG instance, and who holds how much of it.
class MemoryPool {
 public:
  // `reserved` is held throughout, by no replica.
  MemoryPool(Bytes capacity, Bytes reserved, Sink& sink)
      : capacity_(capacity), free_(capacity - reserved), sink_(sink) {}

  // Both return false, and change nothing, where it does not fit.
  bool admit(ReplicaIndex replica, Bytes context, Bytes held);
  bool allocate(ReplicaIndex replica, InstanceIndex instance, BufferIndex buffer, Bytes size, Instant now);

  void free(ReplicaIndex replica, InstanceIndex instance, BufferIndex buffer, Instant now);
  void release_all(ReplicaIndex replica, Instant now);

  [[nodiscard]] bool holds(ReplicaIndex replica, InstanceIndex instance, BufferIndex buffer) const;
  [[nodiscard]] Bytes size_of(const Alloc& alloc) const;
  // Why the latest request that did not fit was refused.
  [[nodiscard]] const std::string& shortage() const { return shortage_; }

 private:
  struct Holding {
    Bytes context;
    Bytes allocated;
    std::map<std::pair<InstanceIndex, BufferIndex>, Bytes> buffers;
  };

  bool take(Bytes size);
  void record(ReplicaIndex replica, Instant now);

  Bytes capacity_;
  Bytes free_;
  Sink& sink_;
  std::map<ReplicaIndex, Holding> holdings_;
  std::string shortage_;
};

}  // namespace cotenant::sim
