#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string_view>

#include "base/bytes.hpp"

namespace cotenant::worker::cuda {

[[noreturn]] void raise_error(cudaError_t error, std::string_view doing);

// Throws OutOfMemory, an EnvironmentError or a runtime_error. `doing` completes "while ...".
inline void check(cudaError_t status, std::string_view doing) {
  if (status != cudaSuccess) raise_error(status, doing);
}

// True when the queried work has ended.
inline bool has_ended(cudaError_t status) {
  if (status != cudaErrorNotReady) check(status, "asking after GPU work");
  return status == cudaSuccess;
}

// A destructor has nobody to tell of an error; one that matters comes back from the next checked call.
template <auto Release>
struct Releaser {
  void operator()(auto* handle) const { Release(handle); }
};

using StreamHandle = std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>>;
using EventHandle = std::unique_ptr<CUevent_st, Releaser<cudaEventDestroy>>;
using DeviceMemory = std::unique_ptr<void, Releaser<cudaFree>>;
using PinnedMemory = std::unique_ptr<void, Releaser<cudaFreeHost>>;

StreamHandle make_stream(unsigned flags, int priority = 0);
EventHandle make_event(unsigned flags);
DeviceMemory allocate_on_device(Bytes size);
// The device reaches it at the same address.
PinnedMemory allocate_pinned(Bytes size);

}  // namespace cotenant::worker::cuda
