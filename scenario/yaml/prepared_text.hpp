#pragma once

#include <string>
#include <string_view>
#include <vector>

// What must be done to a file's text before yaml-cpp can be trusted with it.
namespace cotenant::yaml {

struct PreparedText {
  std::string text;                         // With the same lines and the same meaning.
  std::vector<int> lines_indented_by_tabs;  // Rising.
};

// Throws an InputError that names `file` for text past the limits.
PreparedText prepare_text(std::string_view text, const std::string& file);

}  // namespace cotenant::yaml
