#include "importers/io/written_date.hpp"

#include <date/date.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "importers/io/written_number.hpp"

namespace cotenant::importers {
namespace {

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

// Takes up to `most` digits off the front; -1 if there is none.
int take_number(std::string_view& text, int most) {
  int number = -1;
  for (; most > 0 && !text.empty() && is_digit(text.front()); --most, text.remove_prefix(1)) {
    number = std::max(number, 0) * 10 + (text.front() - '0');
  }
  return number;
}

bool take(std::string_view& text, std::string_view prefix) {
  const auto same = [](unsigned char letter, char upper) { return std::toupper(letter) == upper; };
  if (!std::ranges::equal(text.substr(0, prefix.size()), prefix, same)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<Duration> midnight_of(const std::string& day, std::initializer_list<const char*> formats) {
  for (const char* format : formats) {
    std::istringstream in(day);
    date::sys_days parsed{};
    date::from_stream(in, format, parsed);
    if (in.fail() || in.peek() != std::istringstream::traits_type::eof()) continue;
    const date::year year = date::year_month_day(parsed).year();
    if (year >= date::year{1970} && year < date::year{2100}) return parsed.time_since_epoch();
  }
  return std::nullopt;
}

WrittenDate parse_day(std::string_view text) {
  // Every separator becomes one space, so that a format need give only the order.
  std::string day;
  for (const char letter : text) {
    const bool separates = std::string_view("-/.,:_ [").find(letter) != std::string_view::npos;
    if (!separates || (!day.empty() && day.back() != ' ')) day += separates ? ' ' : letter;
  }
  if (day.size() > 1 && std::toupper(day.back()) == 'T' && is_digit(day[day.size() - 2])) day.pop_back();
  if (day.ends_with(' ')) day.pop_back();

  if (const auto sure = midnight_of(day, {"%Y %m %d", "%Y%m%d", "%d %b %Y", "%b %d %Y", "%Y %b %d",
                                          "%a %d %b %Y", "%a %b %d %Y", "%d %b %y"})) {
    return {sure, sure};
  }
  const auto day_first = midnight_of(day, {"%d %m %Y", "%d %m %y"});
  // Nobody writes the month first with dots.
  const bool has_dots = text.find('.') != std::string_view::npos;
  return {.day_first = day_first,
          .month_first = has_dots ? day_first : midnight_of(day, {"%m %d %Y", "%m %d %y"}),
          .has_short_year = !midnight_of(day, {"%d %m %Y", "%m %d %Y"})};
}

// "18:17", "18:17:03.97996" or "6:17:03,979 PM". The date library would take a microsecond over each row.
std::optional<Duration> take_time(std::string_view& text, Duration& precision) {
  int hours = take_number(text, 2);
  const int minutes = take(text, ":") ? take_number(text, 2) : -1;
  const bool has_seconds = take(text, ":");
  const int seconds = has_seconds ? take_number(text, 2) : 0;
  precision = has_seconds ? 1s : 1min;
  Duration fraction{};
  if (has_seconds && (take(text, ".") || take(text, ","))) {
    for (Duration place = 100ms; !text.empty() && is_digit(text.front()); place /= 10) {
      fraction += place * take_number(text, 1);
      precision = place;
    }
  }
  take(text, "\u202F");
  text = trimmed(text);
  if (const bool morning = take(text, "AM"); morning || take(text, "PM")) {
    if (hours < 1 || hours > 12) return std::nullopt;
    hours = hours % 12 + (morning ? 0 : 12);
  }
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 60)
    return std::nullopt;
  return hours * 1h + minutes * 1min + seconds * 1s + fraction;
}

// "Z", "+01:00", "GMT-8", "CET" or "+0100 CET". Gives the offset from UTC.
std::optional<Duration> parse_zone(std::string_view text, std::string& zone) {
  text = trimmed(text);
  if (text.ends_with(']')) text.remove_suffix(1);
  if (take(text, "UTC") || take(text, "GMT") || take(text, "Z")) zone = "UTC";
  Duration offset{};
  if (const bool east = take(text, "+"); east || take(text, "-")) {
    const int hours = take_number(text, 2);
    take(text, ":");
    const int minutes = std::max(take_number(text, 2), 0);
    if (hours < 0 || hours > 14 || minutes > 59) return std::nullopt;
    offset = (hours * 1h + minutes * 1min) * (east ? 1 : -1);
    zone = "UTC";
  }
  text = trimmed(text);
  const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  if (text.size() > 5 || !std::ranges::all_of(text, is_capital)) return std::nullopt;
  if (zone.empty()) zone = text;
  return offset;
}

// Where the hours begin. Web servers write "16/Nov/2023:18:17:03".
std::size_t start_of_time(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return colon;
  std::size_t start = colon;
  while (start > 0 && is_digit(text[start - 1])) --start;
  return colon - start > 2 ? colon + 1 : start;
}

}  // namespace

std::optional<Duration> parse_utc_offset(std::string_view text) {
  std::string zone;
  const auto offset = parse_zone(text, zone);
  return zone == "UTC" ? offset : std::nullopt;
}

std::string date_text(Duration since_1970) {
  return date::format(since_1970 < 24h ? "%T" : "%F %T",
                      date::sys_seconds(std::chrono::floor<std::chrono::seconds>(since_1970)));
}

std::optional<WrittenDate> DateParser::parse(std::string_view text) {
  constexpr std::size_t longest = 80;
  text = trimmed(text);
  const std::size_t time_at = start_of_time(text);
  if (text.size() > longest || time_at == std::string_view::npos) return std::nullopt;
  if (const std::string_view day = text.substr(0, time_at); day != day_text_) {
    day_text_ = day;
    day_ = day.empty() ? DateParser().day_ : parse_day(day);
  }
  text.remove_prefix(time_at);
  // "17:03" alone may be hours or minutes.
  if (!day_.has_date && std::ranges::count(text, ':') < 2) return std::nullopt;

  WrittenDate written = day_;
  const auto time = take_time(text, written.precision);
  const auto offset = parse_zone(text, written.zone);
  if (!time || !offset || !(written.day_first || written.month_first)) return std::nullopt;
  if (written.day_first) *written.day_first += *time - *offset;
  if (written.month_first) *written.month_first += *time - *offset;
  return written;
}

}  // namespace cotenant::importers
