#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "importers/io/written_date.hpp"
#include "importers/io/written_number.hpp"
#include "importers/logs/log_clock.hpp"

namespace cotenant::importers {

// Collects a log's timestamps. What one row leaves open (1,234 or 01/02/2024), the others may settle.
class TimestampColumn {
 public:
  // `where` names the file and the column. Without a `unit`, the size of the numbers tells it.
  TimestampColumn(Location where, std::optional<Duration> unit, char separator);

  void add(std::string_view text, int line);
  void add(long double number, int line);

  // In the order of the rows, from the start of the run. Call it once.
  std::vector<Duration> take_offsets();
  // Once the offsets are taken: when they begin, unless the times are relative.
  [[nodiscard]] const std::optional<LogOrigin>& origin() const { return origin_; }
  // For people: "epoch milliseconds".
  [[nodiscard]] std::string notation() const;
  [[nodiscard]] bool assumes_seconds() const;
  // Some number is not whole, or is written as if it need not be: 2.000.
  [[nodiscard]] bool shows_fractions() const { return shows_fractions_; }
  [[nodiscard]] bool has_short_years() const { return has_short_years_; }
  // What the finest digit of any row stands for.
  [[nodiscard]] Duration precision() const { return precision_; }

  [[noreturn]] void refuse(int line, const std::string& problem) const;

 private:
  struct Notation {
    enum class Kind { relative, epoch, date, time_of_day };
    Kind kind = Kind::relative;
    Duration unit{};
    bool operator==(const Notation&) const = default;
  };
  struct Example {
    int line = 0;  // 0: none has been seen.
    std::string text;
  };
  // What is known of the point, or of the comma.
  struct Mark {
    Example as_decimal;
    Example first_ambiguous;
    std::deque<std::pair<std::size_t, double>> ambiguous;  // With their rows.
  };

  static std::string name_of(Notation notation);
  void begin_row(int line);
  void agree(Notation notation, int line);
  [[nodiscard]] Notation notation_of(long double number, int line) const;
  void store(std::size_t row, long double number, int decimals, int line);
  void add_number(const WrittenNumber& number, std::string_view text, int line);
  void add_date(const WrittenDate& date, std::string_view text, int line);
  void settle_numbers();
  void settle_dates();

  Location where_;
  std::optional<Duration> unit_;
  char separator_;
  std::optional<Notation> notation_;
  int notation_line_ = 0;
  std::vector<Duration> times_;
  std::optional<LogOrigin> origin_;
  Duration precision_ = Duration::max();
  bool shows_fractions_ = false;
  bool has_short_years_ = false;

  Mark point_;
  Mark comma_;

  DateParser dates_;
  std::optional<std::string> zone_;
  // The rows whose dates have two readings, with the day first; `times_` has the month first.
  std::deque<std::pair<std::size_t, Duration>> day_first_;
  Example first_ambiguous_date_;
  Example only_day_first_;
  Example only_month_first_;
};

}  // namespace cotenant::importers
