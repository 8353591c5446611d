#pragma once

#include "importers/input_file.hpp"

// Names the files that users take for request logs, and says what to give instead.
namespace cotenant {

// For a text in which no header was found.
void refuse_other_text(const InputFile& file);

// For JSON that is no profiler's.
void refuse_other_json(const InputFile& file);

}  // namespace cotenant
