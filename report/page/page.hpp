#pragma once

#include <filesystem>

#include "results/json.hpp"

namespace cotenant::report {

// Writes report.html: a result, sizing, plan or comparison, and for a result its PageTimeline if there is
// one.
void write_page(const std::filesystem::path& file, const Json& document, const Json* timeline = nullptr);

// By this a timeline names the result that it was written with.
std::uint64_t checksum_of(const Json& document);

}  // namespace cotenant::report
