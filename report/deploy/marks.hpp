#pragma once

#include <string>
#include <string_view>
#include <vector>

// How an exported file says what it rests on, and how we know it again.
namespace cotenant::deploy {

// The file with a comment at its top, which all our formats write with `#`.
std::string with_basis(std::string text, std::string_view basis);

// Each exported file, of this release or an earlier one, has one of these.
std::vector<std::string_view> export_marks();

}  // namespace cotenant::deploy
