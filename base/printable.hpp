#pragma once

#include <string>
#include <string_view>

namespace cotenant {

// Users' text for one line of a terminal: control characters, those that reorder text, and bytes that are not
// UTF-8 are spelt out.
std::string printable(std::string_view text);

// Text of more than `longest` bytes is cut between two characters, and ends with "...".
std::string shortened(std::string_view text, std::size_t longest);

}  // namespace cotenant
