#include "importers/log_column.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "importers/csv_reader.hpp"
#include "importers/written_number.hpp"

namespace cotenant {
namespace {

constexpr std::string_view default_column = "timestamp";

// Higher is better; 0 is another column.
int match_of(std::string_view name, const LogSource& source) {
  const std::string_view wanted = source.column.empty() ? default_column : source.column;
  if (name == wanted) return 3;
  const std::string key = column_key(name);
  if (key == column_key(wanted)) return 2;
  if (!source.column.empty() || !key.starts_with(default_column)) return 0;
  const std::string_view rest = std::string_view(key).substr(default_column.size());
  return rest == "utc" || time_unit_named(rest) ? 1 : 0;
}

}  // namespace

bool has_time_column(ColumnNames names, const LogSource& source) {
  return std::ranges::any_of(names, [&](const std::string& name) { return match_of(name, source) > 0; });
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
    constexpr std::size_t most_listed = 12;
    std::string listed;
    for (const std::string& name : names.first(std::min(names.size(), most_listed))) {
      listed += (listed.empty() ? ", only " : ", ") + quoted_excerpt(name);
    }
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
  if (const auto unit = unit_in_name(names[column])) return unit;
  const auto has = [&](std::string_view key) { return std::ranges::count(names, key, column_key) > 0; };
  // Mooncake's traces count milliseconds, and are known by their other fields.
  const bool is_mooncake = has("hashids") || (is_json && has("inputlength") && has("outputlength"));
  return is_mooncake && column_key(names[column]) == default_column ? std::optional<Duration>(1ms)
                                                                    : std::nullopt;
}

}  // namespace cotenant
