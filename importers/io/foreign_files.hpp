#pragma once

#include <string_view>

#include "importers/io/input_file.hpp"

// Names the files that users take for traces or request logs, and says what to give instead.
namespace cotenant::importers {

inline constexpr std::string_view traces_read =
    "Traces are the JSON of PyTorch's, ONNX Runtime's or JAX's profiler, or Nsight Systems SQLite or "
    "cuda_gpu_trace CSV";

inline constexpr std::string_view sqlite_magic{"SQLite format 3\0", 16};

// Another profiler's file, an archive, a spreadsheet or another encoding.
void refuse_foreign_file(const InputFile& file);

// For a file that was taken for a table and is none: a banner or a comment may have hidden its JSON.
void refuse_text_above_json(const InputFile& file);

// For a text in which no header was found.
void refuse_other_text(const InputFile& file);

// For JSON that is no profiler's.
void refuse_other_json(const InputFile& file);

}  // namespace cotenant::importers
