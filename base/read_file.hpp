#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/bytes.hpp"

namespace cotenant {

// The bytes of a file or a pipe. Reading stops a little past `limit`, so that the caller can tell and refuse.
// A file that cannot be read is an InputError, which ends with the `advice`.
std::string read_up_to(const std::filesystem::path& file, Bytes limit, std::string_view advice = {});

}  // namespace cotenant
