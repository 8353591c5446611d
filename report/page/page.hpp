#pragma once

#include <filesystem>

#include "report/json.hpp"

namespace cotenant {

// Whether the page can show a document of this kind.
bool has_page(std::string_view kind);

// Writes report.html: a result, sizing, plan or comparison, and for a result its PageTimeline if there is
// one.
void write_page(const std::filesystem::path& file, const Json& document, const Json* timeline = nullptr);

// Whether this PageTimeline was written with this result.
bool belongs_to(const Json& timeline, const Json& result);

// Marks it so.
void assign_to(Json& timeline, const Json& result);

}  // namespace cotenant
