#include "importers/logs/log_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "importers/io/csv_reader.hpp"
#include "importers/io/written_number.hpp"

namespace cotenant::importers {
namespace {

constexpr std::string_view default_column = "timestamp";

// Best first: a request's start beats the moment at which it was logged.
constexpr std::array<std::string_view, 10> lesser_time_names{"arrivaltime", "starttime", "startutc", "msec",
                                                             "timeiso8601", "timelocal", "datetime", "ts",
                                                             "time",        "date"};
constexpr int like_timestamp = lesser_time_names.size() + 1;

// Higher is better; 0 is another column.
int match_of(std::string_view name, const LogSource& source) {
  const std::string_view wanted = source.column.empty() ? default_column : source.column;
  if (name == wanted) return like_timestamp + 2;
  const std::string key = column_key(name);
  if (key == column_key(wanted)) return like_timestamp + 1;
  if (!source.column.empty()) return 0;
  if (names_timestamp(name)) return like_timestamp;
  return static_cast<int>(lesser_time_names.end() - std::ranges::find(lesser_time_names, key));
}

}  // namespace

bool names_timestamp(std::string_view name) {
  const std::string key = column_key(name);
  if (!key.starts_with(default_column)) return false;
  const std::string_view rest = std::string_view(key).substr(default_column.size());
  return rest.empty() || rest == "utc" || time_unit_named(rest);
}

bool has_time_column(ColumnNames names, const LogSource& source, TimeNames accepted) {
  const int least = accepted == TimeNames::any ? 1 : like_timestamp;
  return std::ranges::any_of(names, [&](const std::string& name) { return match_of(name, source) >= least; });
}

std::string listed_names(ColumnNames names) {
  constexpr std::size_t most_listed = 12;
  std::string listed;
  for (const std::string& name : names.first(std::min(names.size(), most_listed)))
    listed += (listed.empty() ? "" : ", ") + quoted_excerpt(name);
  return listed;
}

std::optional<Duration> unit_in_name(std::string_view name) {
  const std::string key = column_key(name);
  if (key.starts_with(default_column) && key != "timestamps") {
    if (const auto unit = time_unit_named(std::string_view(key).substr(default_column.size()))) return unit;
  }
  name = name.substr(0, name.find_last_not_of(" .)]") + 1);
  const std::size_t last_word = name.find_last_of("_-./ ([ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  const std::size_t last_part = name.find_last_of("_-./ ([");
  for (const std::size_t start : {last_part, last_word}) {
    if (start == std::string_view::npos || start == 0) continue;
    const auto unit = time_unit_named(column_key(name.substr(start)));
    // "TIMES" does not end in a unit.
    if (unit && (start == last_part || *unit != 1s)) return unit;
  }
  return std::nullopt;
}

std::size_t find_time_column(const InputFile& file, ColumnNames names, const LogSource& source, int line) {
  const auto match = [&](const std::string& name) { return match_of(name, source); };
  const auto best = std::ranges::max_element(names, {}, match);
  if (best == names.end() || match(*best) == 0) {
    const std::string listed = names.empty() ? "" : ", only " + listed_names(names);
    file.refuse(
        fmt::format("has no column called {}{}. A request log needs one: name it in a header, or choose "
                    "another (`column: NAME`, or --column NAME)",
                    quoted_excerpt(source.column.empty() ? default_column : source.column), listed),
        line);
  }
  if (std::ranges::count(names, match(*best), match) > 1) {
    file.refuse(fmt::format("has several columns like {}, which is ambiguous; rename the others",
                            quoted_excerpt(*best)),
                line);
  }
  return best - names.begin();
}

std::optional<Duration> stated_unit(ColumnNames names, std::size_t column, const LogSource& source,
                                    bool is_json) {
  if (source.unit) return source.unit;
  // nginx's $msec is in seconds.
  if (column_key(names[column]) == "msec") return std::nullopt;
  if (const auto unit = unit_in_name(names[column])) return unit;
  if (const auto unit = time_unit_named(column_key(names[column]))) return unit;
  if (column_key(names[column]) != default_column) return std::nullopt;
  const auto has = [&](std::string_view key) { return std::ranges::count(names, key, column_key) > 0; };
  // The public traces are known by their other fields.
  if (has("hashids") || (is_json && has("inputlength") && has("outputlength"))) return 1ms;  // Mooncake
  if (has("requesttokens") && has("responsetokens")) return 1s;                              // BurstGPT
  return std::nullopt;
}

}  // namespace cotenant::importers
