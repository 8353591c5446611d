#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "importers/io/input_file.hpp"
#include "scenario/arrivals.hpp"

// Which column of a request log holds the times, and what its name says of their unit.
namespace cotenant::importers {

using ColumnNames = std::span<const std::string>;

// Where the source names no column: `timestamp` alone, or failing that also the names that servers and
// dashboards use, such as `start_time` and `Time`.
enum class TimeNames { timestamp, any };

bool has_time_column(ColumnNames names, const LogSource& source, TimeNames accepted);

// `timestamp`, also with a unit after it.
bool names_timestamp(std::string_view name);

// "'a', 'b', 'c'", for a message.
std::string listed_names(ColumnNames names);

// Refuses a log that has none, or several. `line` is where the names stand.
std::size_t find_time_column(const InputFile& file, ColumnNames names, const LogSource& source, int line);

// "timestamp_ms", "Timestamp (s)", "arrivalMs"
std::optional<Duration> unit_in_name(std::string_view name);

// From the source, the column's name or a known format. None where only the size of the numbers can tell.
std::optional<Duration> stated_unit(ColumnNames names, std::size_t column, const LogSource& source,
                                    bool is_json);

}  // namespace cotenant::importers
