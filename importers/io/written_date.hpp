#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace cotenant::importers {

// A date and time of day, or a time of day alone, as nanoseconds from 1970 or from midnight.
struct WrittenDate {
  // 01/02/2024 has two readings and 13/02/2024 one. A spelling that leaves no doubt gives both the same.
  std::optional<Duration> day_first;
  std::optional<Duration> month_first;
  bool has_date = true;
  bool has_short_year = false;
  Duration precision{};  // What its last digit stands for.
  // "UTC" once an offset has been applied; another abbreviation, which is not applied; or empty.
  std::string zone;
};

// "UTC", "+01:00" or "GMT-8", as the time ahead of UTC.
std::optional<Duration> parse_utc_offset(std::string_view text);

// "2023-11-16 18:17:03"
std::string date_text(Duration since_1970);

// Rows mostly share their day, so the last one is remembered.
class DateParser {
 public:
  std::optional<WrittenDate> parse(std::string_view text);

 private:
  std::string day_text_;
  WrittenDate day_{.day_first = Duration{}, .month_first = Duration{}, .has_date = false};
};

}  // namespace cotenant::importers
