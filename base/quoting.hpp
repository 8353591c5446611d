#pragma once

#include <string>
#include <string_view>

// Users' text as one string of another language.
namespace cotenant {

std::string shell_quoted(std::string_view text);

// For JSON that is written piece by piece. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

}  // namespace cotenant
