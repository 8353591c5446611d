#pragma once

#include <optional>

#include "importers/log_rows.hpp"
#include "importers/log_values.hpp"

// What tables and JSON rows have in common: their columns are known by name.
namespace cotenant {

struct NamedRows {
  LogRows rows;  // None has been added yet.
  std::optional<std::size_t> values_column;
  std::optional<ValueColumn> values;
};

// Settles from the first row what the rows are. `separator` is 0 for a table of one column.
NamedRows begin_rows(const InputFile& file, const FirstRow& first, const LogSource& source,
                     std::string format, char separator);

// k6 writes a row for each of a dozen metrics of every request, dated when the response ended.
class K6Samples {
 public:
  K6Samples(const InputFile& file, const LogSource& source, const std::string& column);

  void add(std::string_view metric, std::string_view time, std::optional<long double> value, int line);
  LogRows take();

 private:
  const InputFile* file_;
  LogRows timed_;
  LogRows counted_;
  std::size_t count_ = 0;
};

}  // namespace cotenant
