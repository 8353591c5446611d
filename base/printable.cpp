#include "base/printable.hpp"

#include <fmt/core.h>

#include <boost/locale/utf.hpp>

namespace cotenant {
namespace {

namespace utf = boost::locale::utf;

bool is_safe_to_print(utf::code_point point) {
  const auto within = [&](utf::code_point first, utf::code_point last) {
    return point >= first && point <= last;
  };
  const bool is_control = point < 0x20 || within(0x7f, 0x9f);
  // Line separators, and the overrides and isolates of writing direction.
  const bool moves_text = within(0x2028, 0x202e) || within(0x2066, 0x2069);
  return !is_control && !moves_text && point != utf::illegal && point != utf::incomplete;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    std::string_view::const_iterator end = text.begin();
    if (is_safe_to_print(utf::utf_traits<char>::decode(end, text.end()))) {
      shown.append(text.begin(), end);
      text.remove_prefix(end - text.begin());
    } else {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
      text.remove_prefix(1);
    }
  }
  return shown;
}

std::string shortened(std::string_view text, std::size_t longest) {
  if (text.size() <= longest) return std::string(text);
  while (longest > 0 && utf::utf_traits<char>::is_trail(text[longest])) --longest;
  return std::string(text.substr(0, longest)) + "...";
}

}  // namespace cotenant
