#include "importers/timestamp_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "importers/input_file.hpp"
#include "importers/limits.hpp"

namespace cotenant {
namespace {

// Epoch seconds from 2001 to 2096.
constexpr long double first_epoch = 1e9;
constexpr long double last_epoch = 4e9;

long double in_seconds(long double number, Duration unit) {
  return number * static_cast<long double>(unit.count()) / 1e9L;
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

void TimestampColumn::count_row(int line) {
  if (++rows_ <= import_limits::log_rows) return;
  refuse(line,
         fmt::format("the log has more rows than the limit of {}; use a part", import_limits::log_rows));
}

void TimestampColumn::add(std::string_view text, int line) {
  count_row(line);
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
  count_row(line);
  store(number, line);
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
    mark.ambiguous.push_back(static_cast<double>(number.value));
    return;
  }
  if (number.decimal_mark != 0) note(mark.as_decimal, text, line);
  store(number.value, line);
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

void TimestampColumn::store(long double number, int line) {
  // Spreadsheets count days from 1900.
  constexpr long double days_to_1970 = 25'569;
  if (unit_ == 24h && number >= days_to_1970) number -= days_to_1970;
  const Notation notation = notation_of(number, line);
  agree(notation, line);
  times_.emplace_back(std::llround(number * static_cast<long double>(notation.unit.count())));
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
  if (date.day_first && date.month_first && date.day_first != date.month_first) {
    note(first_ambiguous_date_, text, line);
    day_first_.push_back(*date.day_first);
    month_first_.push_back(*date.month_first);
    return;
  }
  if (!date.month_first) note(only_day_first_, text, line);
  if (!date.day_first) note(only_month_first_, text, line);
  times_.push_back(date.day_first ? *date.day_first : *date.month_first);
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
  if (!point_.ambiguous.empty() && !point && !comma && separator_ == ';') {
    warnings_.push_back(located(
        {where_.file, point_.first_ambiguous.line, where_.key},
        fmt::format(
            "the point in {} is read as a decimal point, but beside semicolons it often groups thousands; "
            "if it does, save the column without grouping",
            point_.first_ambiguous.text)));
  }
  for (const double number : point_.ambiguous)
    store(comma ? number * 1000 : number, point_.first_ambiguous.line);
  for (const double number : comma_.ambiguous)
    store(point ? number * 1000 : number, comma_.first_ambiguous.line);
}

void TimestampColumn::settle_dates() {
  if (only_day_first_.line != 0 && only_month_first_.line != 0) {
    refuse(only_day_first_.line,
           fmt::format("{} has the day first but {} on line {} the month; write dates as "
                       "2023-11-16",
                       only_day_first_.text, only_month_first_.text, only_month_first_.line));
  }
  if (day_first_.empty()) return;
  day_first_.insert(day_first_.end(), times_.begin(), times_.end());
  month_first_.insert(month_first_.end(), times_.begin(), times_.end());
  // Only the time between rows matters, and within one day both readings agree on it.
  const auto equally_far = [apart = day_first_.front() - month_first_.front()](Duration one, Duration other) {
    return one - other == apart;
  };
  if (only_day_first_.line == 0 && only_month_first_.line == 0 &&
      !std::ranges::equal(day_first_, month_first_, equally_far)) {
    refuse(first_ambiguous_date_.line,
           fmt::format("{} is ambiguous: the day or the month may come first; write dates as 2023-11-16",
                       first_ambiguous_date_.text));
  }
  const std::deque<Duration>& reading = only_day_first_.line != 0 ? day_first_ : month_first_;
  times_.assign(reading.begin(), reading.end());
}

std::vector<Duration> TimestampColumn::take_offsets() {
  settle_numbers();
  settle_dates();
  if (times_.empty()) refuse(0, "the log has no rows");
  if (!std::ranges::is_sorted(times_)) std::ranges::sort(times_);
  if (notation_->kind != Notation::Kind::relative) {
    // A spreadsheet's day numbers are local time.
    origin_ = {times_.front(), zone_.value_or(unit_ == 24h ? "" : "UTC")};
    for (Duration& time : times_) time -= origin_->since_1970;
  }
  if (notation_->kind == Notation::Kind::time_of_day && times_.back() > 12h) {
    refuse(0, "times of day without a date are ambiguous here: the log may run past midnight; add the date");
  }
  constexpr auto longest = std::chrono::years{32};
  if (times_.back() > longest) refuse(0, "the log spans more than 32 years; is one row's date wrong?");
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

}  // namespace cotenant
