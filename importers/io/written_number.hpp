#pragma once

#include <optional>
#include <string_view>

#include "base/time.hpp"

namespace cotenant::importers {

// A number as a spreadsheet of any country writes it.
struct WrittenNumber {
  long double value = 0;
  // The decimal mark that the spelling shows or implies: '.', ',' or 0 for none.
  char decimal_mark = 0;
  // "1,234" or "1.234": if the mark groups thousands, the number is 1000 times `value`.
  bool ambiguous = false;
  // "1.7E+12": the value of the last digit written, where that is more than 1.
  long double rounded_to = 1;
  int decimals = 0;  // The digits written after the mark. 0 beside an exponent.
};

std::optional<WrittenNumber> parse_number(std::string_view text);

// Without white space, no-break spaces included, at either end.
std::string_view trimmed(std::string_view text);

// "ms", "msec", "millis" and so on, up to seconds.
std::optional<Duration> time_unit_named(std::string_view name);

}  // namespace cotenant::importers
