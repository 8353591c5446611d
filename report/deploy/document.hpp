#pragma once

#include <filesystem>
#include <functional>

#include "report/json.hpp"

namespace cotenant::deploy {

// Hands a finished result's document to `use`. An unfinished one is an InputError, as is whatever is missing
// or of the wrong type.
void with_document(const std::filesystem::path& result, const std::function<void(const Json&)>& use);

}  // namespace cotenant::deploy
