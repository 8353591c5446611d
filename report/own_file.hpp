#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace cotenant {

// Each file that we write has a mark within its first kilobyte. Throws an InputError unless `file` is absent,
// empty, or a regular file with one of `marks`. `what` names our own kind of file in the message.
void require_replaceable(const std::filesystem::path& file, const std::vector<std::string_view>& marks,
                         std::string_view what);

}  // namespace cotenant
