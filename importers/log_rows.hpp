#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "importers/input_file.hpp"
#include "importers/timestamp_column.hpp"
#include "scenario/arrivals.hpp"

// A log's rows as its format's reader finds them, before they become arrivals.
namespace cotenant {

struct LogRows {
  std::string format;  // For people: "CSV".
  std::string column;  // Of the times, as the file spells it. Empty where the format has no names.
  TimestampColumn times;
  LogSource::Rows meaning = LogSource::Rows::requests;
  // The format or the user says what the rows mean, where otherwise the columns' names only suggest it.
  bool is_certain = false;
  // Unless a row is one request: each row's count, rate per second or total, NaN where it has none.
  std::vector<double> values;
  std::string values_column;
  // The columns of numbers in a table where nothing speaks of single requests. It may be a metric's export.
  std::vector<std::string> unexplained;
  // The rows at which a further series begins. Their requests add up.
  std::vector<std::size_t> series_starts;
  // Totals lag behind by up to this long, so closer rows show bursts that never were.
  Duration reporting_period{};
  // Where the times are those of the responses: how long each request took.
  std::vector<Duration> latencies;
  std::vector<std::string> warnings;
};

// CSV and TSV, among them the files of Grafana, Locust and k6.
LogRows read_table_log(InputFile& file, const LogSource& source);

// JSON Lines, or a list of objects.
LogRows read_json_log(InputFile& file, const LogSource& source);

// A line for each request with its date in square brackets, as nginx, Apache, Envoy and HAProxy write.
bool is_access_log(const InputFile& file);
LogRows read_access_log(InputFile& file);

// The answer to a range query, from the HTTP API or from promtool.
bool is_prometheus_result(const InputFile& file);
LogRows read_prometheus_result(InputFile& file, const LogSource& source);

}  // namespace cotenant
