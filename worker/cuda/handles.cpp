#include "worker/cuda/handles.hpp"

#include <fmt/core.h>

#include "base/readable.hpp"
#include "worker/errors.hpp"

namespace cotenant::worker::cuda {

void raise_error(cudaError_t error, std::string_view doing) {
  if (error == cudaErrorMemoryAllocation) throw OutOfMemory(fmt::format("out of memory while {}", doing));
  // A driver of the same major version starts, and fails only at what is new to it.
  if (error == cudaErrorUnsupportedPtxVersion || error == cudaErrorCallRequiresNewerDriver) {
    throw EnvironmentError(
        fmt::format("the NVIDIA driver is too old for the CUDA Toolkit that this cotenant was built with ({} "
                    "while {}). Update the driver, or build with an older Toolkit",
                    cudaGetErrorName(error), doing));
  }
  throw std::runtime_error(
      fmt::format("{} ({}) while {}", cudaGetErrorString(error), cudaGetErrorName(error), doing));
}

StreamHandle make_stream(unsigned flags, int priority) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, flags, priority), "creating a stream");
  return StreamHandle(stream);
}

EventHandle make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "creating an event");
  return EventHandle(event);
}

DeviceMemory allocate_on_device(Bytes size) {
  void* memory = nullptr;
  if (const cudaError_t status = cudaMalloc(&memory, size.count); status != cudaSuccess) {
    std::size_t free = 0;
    std::size_t total = 0;
    cudaMemGetInfo(&free, &total);
    raise_error(status, fmt::format("allocating {} on the GPU, which had {} free", readable(size),
                                    readable(Bytes{static_cast<std::int64_t>(free)})));
  }
  return DeviceMemory(memory);
}

PinnedMemory allocate_pinned(Bytes size) {
  void* memory = nullptr;
  if (const cudaError_t status = cudaHostAlloc(&memory, size.count, cudaHostAllocMapped);
      status != cudaSuccess) {
    raise_error(status, fmt::format("pinning {} of host memory", readable(size)));
  }
  return PinnedMemory(memory);
}

}  // namespace cotenant::worker::cuda
