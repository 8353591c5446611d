#pragma once

#include <filesystem>

#include "timeline/name_table.hpp"
#include "timeline/origin.hpp"
#include "timeline/sink.hpp"

namespace cotenant {

// Plays what --save-timeline wrote into the sink, as its producer did. Fields are found by the header's
// names: one that the file lacks keeps its default, and one that the record lacks is passed over. `names`
// must be new. Throws an InputError.
Origin replay_timeline(const std::filesystem::path& file, NameTable& names, Sink& sink);

}  // namespace cotenant
