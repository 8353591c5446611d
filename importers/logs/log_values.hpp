#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "importers/logs/log_column.hpp"

// The column of a log that says how many requests a row stands for.
namespace cotenant::importers {

// Reads "22", or what a dashboard shows: "1.2K req/s".
class ValueColumn {
 public:
  // The key of `where` is the column's name, which may say that its rates are per minute.
  ValueColumn(Location where, LogSource::Rows meaning, char separator);

  // A rate is per second. NaN where the cell has no value.
  [[nodiscard]] double read(std::string_view cell, int line) const;

 private:
  Location where_;
  LogSource::Rows meaning_;
  char separator_;
  Duration rate_period_;
};

struct ChosenValues {
  std::size_t column = 0;
  LogSource::Rows meaning{};
};

// The first row of a log, from which the roles of its columns are told.
struct FirstRow {
  ColumnNames names;
  std::span<const std::string> cells;  // As many as names.
  std::size_t time_column = 0;
  int line = 0;
};

// As the source says, else as the names and cells do. None where each row is one request.
std::optional<ChosenValues> choose_values(const InputFile& file, const FirstRow& row,
                                          const LogSource& source);

// The first column that describes a single request, such as its path or status.
std::optional<std::size_t> column_about_request(ColumnNames names);

// The columns that may hold counts or rates, although their names do not say so.
std::vector<std::string> unexplained_numbers(const FirstRow& row);

}  // namespace cotenant::importers
