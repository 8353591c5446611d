#include "importers/logs/timestamp_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "importers/io/input_file.hpp"
#include "importers/io/limits.hpp"

namespace cotenant::importers {
namespace {

// Epoch seconds from 2001 to 2096.
constexpr long double first_epoch = 1e9;
constexpr long double last_epoch = 4e9;

long double in_seconds(long double number, Duration unit) {
  return number * static_cast<long double>(unit.count()) / 1e9L;
}

// Up to 6. A JSON number keeps about as many of an epoch time.
int decimals_needed(long double number) {
  constexpr int most = 6;
  double fraction =
      static_cast<double>(number - static_cast<long double>(static_cast<std::uint64_t>(number)));
  int decimals = 0;
  for (double slack = 3e-7; decimals < most && std::abs(fraction - std::round(fraction)) > slack;
       slack *= 10) {
    fraction *= 10;
    ++decimals;
  }
  return decimals;
}

void note(auto& example, std::string_view text, int line) {
  if (example.line == 0) example = {line, quoted_excerpt(text)};
}

}  // namespace

TimestampColumn::TimestampColumn(Location where, std::optional<Duration> unit, char separator)
    : where_(std::move(where)), unit_(unit), separator_(separator) {}

void TimestampColumn::refuse(int line, const std::string& problem) const {
  throw InputError({where_.file, line, where_.key}, problem);
}

void TimestampColumn::begin_row(int line) {
  times_.emplace_back();
  if (times_.size() <= import_limits::log_rows) return;
  refuse(line,
         fmt::format("the log has more rows than the limit of {}; use a part", import_limits::log_rows));
}

void TimestampColumn::add(std::string_view text, int line) {
  begin_row(line);
  if (const auto date = dates_.parse(text)) {
    add_date(*date, text, line);
  } else if (const auto number = parse_number(text)) {
    add_number(*number, text, line);
  } else if (trimmed(text).empty()) {
    refuse(line, "is empty in this row; give the row a time, or remove it");
  } else {
    refuse(line,
           fmt::format("{} is not a time; write seconds (12.5), an epoch time (1700158623.98) or a date with "
                       "its time of day (2023-11-16 18:17:03.98)",
                       quoted_excerpt(text)));
  }
}

void TimestampColumn::add(long double number, int line) {
  begin_row(line);
  store(times_.size() - 1, number, 0, line);
}

void TimestampColumn::add_number(const WrittenNumber& number, std::string_view text, int line) {
  if (number.value >= first_epoch &&
      in_seconds(number.rounded_to, notation_of(number.value, line).unit) > 100) {
    refuse(line,
           fmt::format("{} has lost its last digits, as when a spreadsheet saves a long number; use the "
                       "original file, or format the column as a number before saving",
                       quoted_excerpt(text)));
  }
  Mark& mark = number.decimal_mark == ',' ? comma_ : point_;
  if (number.ambiguous) {
    note(mark.first_ambiguous, text, line);
    mark.ambiguous.emplace_back(times_.size() - 1, static_cast<double>(number.value));
    return;
  }
  if (number.decimal_mark != 0) note(mark.as_decimal, text, line);
  store(times_.size() - 1, number.value, number.decimals, line);
}

TimestampColumn::Notation TimestampColumn::notation_of(long double number, int line) const {
  const auto shown = static_cast<double>(number);
  if (!(number >= 0)) refuse(line, fmt::format("{} is not a time from the start; times begin at 0", shown));
  if (unit_) {
    const long double seconds = in_seconds(number, *unit_);
    if (seconds >= last_epoch)
      refuse(line, fmt::format("{} is past the year 2096 in this unit; is the unit right?", shown));
    return {seconds < first_epoch ? Notation::Kind::relative : Notation::Kind::epoch, *unit_};
  }
  if (number < first_epoch) return {Notation::Kind::relative, 1s};
  for (const Duration unit : std::array<Duration, 4>{1s, 1ms, 1us, 1ns}) {
    const long double seconds = in_seconds(number, unit);
    if (seconds >= first_epoch && seconds < last_epoch) return {Notation::Kind::epoch, unit};
  }
  refuse(line,
         fmt::format("the unit of {} is ambiguous: it is too large for seconds from the start, and no epoch "
                     "time in s, ms, us or ns. Give the unit (`unit: ms`, or --unit ms)",
                     shown));
}

void TimestampColumn::store(std::size_t row, long double number, int decimals, int line) {
  // Spreadsheets count days from 1900.
  constexpr long double days_to_1970 = 25'569;
  if (unit_ == 24h && number >= days_to_1970) number -= days_to_1970;
  const Notation notation = notation_of(number, line);
  agree(notation, line);
  times_[row] = Duration{std::llround(number * static_cast<long double>(notation.unit.count()))};
  // Programs print a whole number that they hold as a float with one zero, which says nothing.
  const int shown = std::max(decimals > 1 ? decimals : 0, decimals_needed(number));
  shows_fractions_ = shows_fractions_ || shown > 0;
  Duration digit = notation.unit;
  for (int place = 0; place < shown; ++place) digit /= 10;
  precision_ = std::min(precision_, digit);
}

void TimestampColumn::agree(Notation notation, int line) {
  if (!notation_) {
    notation_ = notation;
    notation_line_ = line;
  }
  if (notation == *notation_) return;
  const bool numbers = notation.unit != Duration{} && notation_->unit != Duration{};
  refuse(line, fmt::format("this row reads as {} but line {} as {}; {}", name_of(notation), notation_line_,
                           name_of(*notation_),
                           numbers && !unit_ ? "the unit is ambiguous, so give it (`unit: ns`, or --unit ns)"
                                             : "write all rows the same way"));
}

void TimestampColumn::add_date(const WrittenDate& date, std::string_view text, int line) {
  agree({date.has_date ? Notation::Kind::date : Notation::Kind::time_of_day}, line);
  if (!zone_) zone_ = date.zone;
  if (date.zone != *zone_) {
    refuse(line,
           fmt::format("the time zone of {} is ambiguous beside that of line {}; give every row an offset "
                       "such as +01:00, or none",
                       quoted_excerpt(text), notation_line_));
  }
  precision_ = std::min(precision_, date.precision);
  has_short_years_ = has_short_years_ || date.has_short_year;
  times_.back() = date.month_first ? *date.month_first : *date.day_first;
  if (date.day_first && date.day_first != times_.back()) {
    note(first_ambiguous_date_, text, line);
    day_first_.emplace_back(times_.size() - 1, *date.day_first);
  }
  if (!date.month_first) note(only_day_first_, text, line);
  if (!date.day_first) note(only_month_first_, text, line);
}

void TimestampColumn::settle_numbers() {
  const bool point = point_.as_decimal.line != 0;
  const bool comma = comma_.as_decimal.line != 0;
  if (point && comma) {
    refuse(comma_.as_decimal.line,
           fmt::format("{} has a decimal comma but {} on line {} a decimal point; write "
                       "all rows the same way",
                       comma_.as_decimal.text, point_.as_decimal.text, point_.as_decimal.line));
  }
  // Semicolons stand between cells where the comma is taken.
  if (!comma_.ambiguous.empty() && !point && !comma && (separator_ != ';' || !point_.ambiguous.empty())) {
    refuse(comma_.first_ambiguous.line,
           fmt::format(
               "{} is ambiguous: the comma may mark decimals or thousands; write it with a decimal point "
               "and no grouping",
               comma_.first_ambiguous.text));
  }
  if (!point_.ambiguous.empty() && !point && !comma && separator_ == ';' && unit_ < 1s) {
    refuse(
        point_.first_ambiguous.line,
        fmt::format("{} is ambiguous: beside semicolons the point often groups thousands. If it does, save "
                    "the column without grouping; if these are seconds, give `unit: s`",
                    point_.first_ambiguous.text));
  }
  const auto settle = [&](const Mark& mark, bool groups) {
    for (const auto& [row, number] : mark.ambiguous)
      store(row, groups ? std::round(number * 1000) : number, groups ? 0 : 3, mark.first_ambiguous.line);
  };
  settle(point_, comma);
  settle(comma_, point);
}

void TimestampColumn::settle_dates() {
  if (only_day_first_.line != 0 && only_month_first_.line != 0) {
    refuse(only_day_first_.line,
           fmt::format("{} has the day first but {} on line {} the month; write dates as "
                       "2023-11-16",
                       only_day_first_.text, only_month_first_.text, only_month_first_.line));
  }
  if (day_first_.empty() || only_month_first_.line != 0) return;
  if (only_day_first_.line != 0) {
    for (const auto& [row, time] : day_first_) times_[row] = time;
    return;
  }
  // Within one day both readings agree on the time between rows.
  const auto apart = [&](const auto& reading) { return reading.second - times_[reading.first]; };
  const auto equally_far = [&](const auto& reading) { return apart(reading) == apart(day_first_.front()); };
  if (day_first_.size() < times_.size() || !std::ranges::all_of(day_first_, equally_far)) {
    refuse(first_ambiguous_date_.line,
           fmt::format("{} is ambiguous: the day or the month may come first; write dates as 2023-11-16",
                       first_ambiguous_date_.text));
  }
}

std::vector<Duration> TimestampColumn::take_offsets() {
  settle_numbers();
  settle_dates();
  if (times_.empty()) refuse(0, "the log has no rows");
  if (notation_->kind != Notation::Kind::relative) {
    // A spreadsheet's day numbers are local time.
    origin_ = {std::ranges::min(times_), zone_.value_or(unit_ == 24h ? "" : "UTC")};
    for (Duration& time : times_) time -= origin_->since_1970;
  }
  const Duration last = std::ranges::max(times_);
  if (notation_->kind == Notation::Kind::time_of_day && last > 12h) {
    refuse(0, "times of day without a date are ambiguous here: the log may run past midnight; add the date");
  }
  constexpr auto longest = std::chrono::years{32};
  if (last > longest) refuse(0, "the log spans more than 32 years; is one row's date wrong?");
  return std::move(times_);
}

std::string TimestampColumn::notation() const {
  return name_of(*notation_);
}

bool TimestampColumn::assumes_seconds() const {
  return !unit_ && notation_ == Notation{Notation::Kind::relative, 1s};
}

std::string TimestampColumn::name_of(Notation notation) {
  if (notation.kind == Notation::Kind::date) return "dates";
  if (notation.kind == Notation::Kind::time_of_day) return "times of day";
  std::string unit = fmt::format("units of {} s", to_seconds(notation.unit));
  if (notation.unit == 1s) unit = "seconds";
  if (notation.unit == 1ms) unit = "milliseconds";
  if (notation.unit == 1us) unit = "microseconds";
  if (notation.unit == 1ns) unit = "nanoseconds";
  return notation.kind == Notation::Kind::epoch ? "epoch " + unit : unit + " from the start";
}

}  // namespace cotenant::importers
