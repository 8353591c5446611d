#pragma once

#include <string_view>

#include "importers/input_file.hpp"

namespace cotenant {

inline constexpr std::string_view traces_read =
    "Traces are the JSON of PyTorch's, ONNX Runtime's or JAX's profiler, or Nsight Systems SQLite or "
    "cuda_gpu_trace CSV";

// Refuses a profiler's file that cotenant does not read, saying what it is and what to bring instead.
void refuse_foreign_profile(const InputFile& file);

}  // namespace cotenant
