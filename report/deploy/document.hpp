#pragma once

#include <filesystem>
#include <functional>

#include "report/json.hpp"

namespace cotenant::deploy {

// Hands a finished result's document to `use`. An unfinished one is an InputError, as is whatever is missing
// or of the wrong type.
void with_document(const std::filesystem::path& result, const std::function<void(const Json&)>& use);

// Version 0.1.0 wrote no `deploy_replicas`, and multiplied a divided demand's placement by the node's GPUs.
bool is_multiplied(const Json& document);

}  // namespace cotenant::deploy
