#pragma once

#include <cuda.h>

#include <string>

#include "base/bytes.hpp"

namespace cotenant::worker::cuda {

// The questions that the driver answers without a context. It is loaded at run time, so that cotenant starts
// on a machine that has none. Every failure is an EnvironmentError.
class Driver {
 public:
  // Throws unless the driver is new enough and shows a GPU.
  Driver();

  [[nodiscard]] int gpu_count() const;
  [[nodiscard]] std::string name(int ordinal) const;
  // "GPU-8932f937-..."
  [[nodiscard]] std::string uuid(int ordinal) const;
  [[nodiscard]] Bytes memory(int ordinal) const;
  [[nodiscard]] int attribute(int ordinal, CUdevice_attribute which) const;

 private:
  template <typename... Arguments>
  CUresult call(const char* function, Arguments... arguments) const;
  template <typename... Arguments>
  void ask(const char* function, Arguments... arguments) const;
  [[nodiscard]] std::string describe(CUresult status) const;
  [[nodiscard]] CUdevice device(int ordinal) const;

  void* library_;
};

// To follow a complaint about the GPUs that there are. Empty unless CUDA_VISIBLE_DEVICES is set.
std::string visibility_note();

}  // namespace cotenant::worker::cuda
