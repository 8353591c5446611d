#include "importers/io/written_number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "scenario/yaml/units.hpp"

namespace cotenant::importers {
namespace {

constexpr std::string_view no_break_space = "\u00A0";

template <class Number>
bool parse_all(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end();
}

// "1,234,567": one to three digits, then threes.
bool is_grouped(std::string_view whole, char mark) {
  const std::size_t first = whole.find(mark);
  if (first == 0 || first > 3 || whole.front() == '0' || (whole.size() - first) % 4 != 0) return false;
  for (std::size_t at = first; at < whole.size(); ++at) {
    if ((whole[at] == mark) != ((at - first) % 4 == 0)) return false;
  }
  return true;
}

// Rewrites the digits with a decimal point and no grouping, and notes how they were spelt.
bool normalise(std::string& digits, WrittenNumber& number) {
  for (const std::string_view space : {no_break_space, std::string_view("\u202F"), std::string_view("'")}) {
    for (std::size_t at = 0; (at = digits.find(space)) != std::string::npos;)
      digits.replace(at, space.size(), " ");
  }
  std::size_t decimal = digits.find_last_of(".,");
  if (decimal != std::string::npos && digits.find(digits[decimal]) != decimal) decimal = std::string::npos;
  if (decimal != std::string::npos) {
    number.decimal_mark = digits[decimal];
    number.ambiguous = is_grouped(digits, digits[decimal]);
    number.decimals = static_cast<int>(digits.size() - decimal - 1);
    digits[decimal] = '_';
  }
  const std::string_view whole = std::string_view(digits).substr(0, decimal);
  if (const std::size_t group = whole.find_first_of("., "); group != std::string::npos) {
    const char mark = whole[group];
    if (!is_grouped(whole, mark)) return false;
    if (mark != ' ') number.decimal_mark = mark == ',' ? '.' : ',';
    std::erase(digits, mark);
  }
  std::ranges::replace(digits, '_', '.');
  return true;
}

}  // namespace

std::optional<WrittenNumber> parse_number(std::string_view text) {
  text = trimmed(text);
  if (std::int64_t whole = 0; parse_all(text, whole)) return WrittenNumber{static_cast<long double>(whole)};
  constexpr std::size_t longest = 64;
  if (text.empty() || text.size() > longest || text.find_first_of(":/_") != std::string_view::npos)
    return std::nullopt;

  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t exponent_at = std::min(text.find_first_of("eE"), text.size());
  std::string digits(text.substr(0, exponent_at));
  WrittenNumber number;
  if (digits.empty() || !normalise(digits, number)) return std::nullopt;
  if (!parse_all(digits + std::string(text.substr(exponent_at)), number.value) ||
      !std::isfinite(number.value)) {
    return std::nullopt;
  }
  if (exponent_at < text.size()) {
    number.ambiguous = false;
    number.decimals = 0;
    std::erase(digits, '.');
    if (long double written = 0; parse_all(digits, written) && written > 0) {
      number.rounded_to = std::max(1.0L, number.value / written);
    }
  }
  if (negative) number.value = -number.value;
  return number;
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t size = 0; size != text.size();) {
    size = text.size();
    if (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
    if (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
    if (text.starts_with(no_break_space)) text.remove_prefix(no_break_space.size());
    if (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
  }
  return text;
}

std::optional<Duration> time_unit_named(std::string_view name) {
  const yaml::Unit* unit = yaml::find_unit(yaml::nanoseconds(), std::string(name));
  if (unit == nullptr || Duration{unit->times} > 1s) return std::nullopt;
  return Duration{unit->times};
}

}  // namespace cotenant::importers
