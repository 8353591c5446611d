#include "scenario/yaml/prepared_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/readable.hpp"
#include "scenario/limits.hpp"

namespace cotenant::yaml {
namespace {

// yaml-cpp holds a token for every mark between a pair of brackets before it reports the first, so our limits
// on the tree would come a gigabyte too late.
void check_limits(std::string_view text, const std::string& file) {
  if (std::ssize(text) > limits::yaml_file.count) {
    throw InputError({.file = file},
                     fmt::format("larger than the limit of {} for a YAML file", readable(limits::yaml_file)));
  }
  const auto is_mark = [](char character) {
    return std::string_view("[{,:-?").find(character) != std::string_view::npos;
  };
  if (std::ranges::count_if(text, is_mark) > limits::yaml_marks) {
    throw InputError({.file = file},
                     fmt::format("has more than the limit of {} of the marks [ {{ , : - ? that make up YAML",
                                 limits::yaml_marks));
  }
}

// YAML allows tabs on blank lines and before comments, but yaml-cpp does not.
void sort_out_tabs(PreparedText& source) {
  std::string& text = source.text;
  constexpr std::string_view blank(" \t\r\0", 4);
  int line = 1;
  for (std::size_t start = 0; start < text.size();
       start = std::min(text.find('\n', start), text.size()) + 1, ++line) {
    const std::size_t first = std::min(text.find_first_not_of(blank, start), text.size());
    const auto begin = text.begin() + static_cast<std::ptrdiff_t>(start);
    const auto end = text.begin() + static_cast<std::ptrdiff_t>(first);
    if (end == text.end() || *end == '\n' || *end == '#') {
      std::replace(begin, end, '\t', ' ');
    } else if (std::find(begin, end, '\t') != end) {
      source.lines_indented_by_tabs.push_back(line);
    }
  }
}

// Old Macs end lines with a lone carriage return, and text pasted from a page has no-break spaces in its
// indentation and after its colons.
std::string with_plain_whitespace(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  std::string plain;
  bool in_indentation = true;
  while (!text.empty()) {
    const bool stands_for_space = (in_indentation || plain.back() == ':') && text.starts_with(no_break_space);
    const bool ends_line = text.front() == '\r' && !text.starts_with("\r\n");
    plain += stands_for_space ? ' ' : ends_line ? '\n' : text.front();
    text.remove_prefix(stands_for_space ? no_break_space.size() : 1);
    in_indentation = plain.back() == '\n' || (in_indentation && plain.back() == ' ');
  }
  return plain;
}

bool is_json(std::string_view text) {
  // Blanks, and the bytes of a byte order mark.
  const std::size_t first = text.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return first != std::string_view::npos && text[first] == '{';
}

// The value of the \uXXXX with which `text` starts, or 0.
unsigned escaped_unit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() >= 6 && text.starts_with("\\u"))
    std::from_chars(text.data() + 2, text.data() + 6, unit, 16);
  return unit;
}

// JSON writers escape an emoji as two surrogates, which yaml-cpp refuses.
std::string with_surrogates_joined(std::string_view json) {
  std::string joined;
  while (!json.empty()) {
    const unsigned high = escaped_unit(json) - 0xd800;
    const unsigned low = high < 0x400 ? escaped_unit(json.substr(6)) - 0xdc00 : 0x400;
    if (low < 0x400) {
      joined += fmt::format("\\U{:08x}", 0x10000 + (high << 10) + low);
      json.remove_prefix(12);
    } else {
      const std::string_view piece = json.substr(0, json.front() == '\\' ? 2 : 1);
      joined += piece;
      json.remove_prefix(piece.size());
    }
  }
  return joined;
}

}  // namespace

PreparedText prepare_text(std::string_view text, const std::string& file) {
  check_limits(text, file);
  PreparedText source{.text = is_json(text) ? with_surrogates_joined(text) : std::string(text)};
  // UTF-16, known by its zero bytes, cannot be changed byte by byte.
  if (text.find('\0') == std::string_view::npos) {
    source.text = with_plain_whitespace(source.text);
    // yaml-cpp lets a quote that is never closed swallow the rest of a file that ends with a newline.
    source.text.erase(source.text.find_last_not_of(" \t\r\n") + 1);
  }
  if (text.starts_with("```")) {
    throw InputError({.file = file, .line = 1},
                     "this is Markdown's ``` around the YAML; remove it here and at the end");
  }
  sort_out_tabs(source);
  return source;
}

}  // namespace cotenant::yaml
