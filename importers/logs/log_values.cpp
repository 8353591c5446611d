#include "importers/logs/log_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>
#include <limits>

#include "importers/io/csv_reader.hpp"
#include "importers/io/written_number.hpp"

namespace cotenant::importers {
namespace {

using Meaning = LogSource::Rows;
using Words = std::initializer_list<std::string_view>;

bool is_among(std::string_view word, Words words) {
  return std::ranges::find(words, word) != words.end();
}

// "requestCount/s" is request, count, per, s.
std::vector<std::string> words_of_name(std::string_view name) {
  std::vector<std::string> words(1);
  bool after_small = false;
  for (const unsigned char letter : name) {
    const bool is_part = std::isalnum(letter) != 0;
    if (!is_part || (after_small && std::isupper(letter) != 0)) words.emplace_back();
    if (letter == '/') words.insert(words.end() - 1, "per");
    if (is_part) words.back() += static_cast<char>(std::tolower(letter));
    after_small = std::islower(letter) != 0;
  }
  std::erase(words, "");
  return words;
}

bool is_word_for_requests(std::string_view word) {
  return is_among(word, {"request", "requests", "req", "reqs", "queries", "hits", "calls", "arrivals",
                         "invocations", "inferences", "ops"});
}

// The time to which a rate refers: "req/s", "requests per minute", "rpm".
std::optional<Duration> period_in(std::span<const std::string> words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (is_among(words[at], {"rps", "qps", "reqps"})) return 1s;
    if (is_among(words[at], {"rpm", "qpm", "reqpm"})) return 1min;
    if (at == 0 || words[at - 1] != "per") continue;
    if (is_among(words[at], {"s", "sec", "second"})) return 1s;
    if (is_among(words[at], {"m", "min", "minute"})) return 1min;
    if (is_among(words[at], {"h", "hr", "hour"})) return 1h;
  }
  return std::nullopt;
}

std::optional<Meaning> meaning_of_name(std::string_view name) {
  const std::vector<std::string> words = words_of_name(name);
  const auto has = [&](Words any) {
    return std::ranges::any_of(words, [&](const std::string& word) { return is_among(word, any); });
  };
  const bool names_requests = std::ranges::any_of(words, is_word_for_requests);
  // Grafana calls a series by its query.
  if (boost::contains(name, "rate(")) {
    const bool counts = has({"count"}) || (has({"total"}) && !has({"bytes", "tokens", "seconds"}));
    const bool is_plain = counts && !boost::contains(name, ") /") && !boost::contains(name, ")/") &&
                          !boost::contains(name, "*");
    return names_requests && is_plain ? std::optional(Meaning::rates) : std::nullopt;
  }
  // One foreign word changes the subject: "token count", "error rate", "request size".
  const bool is_plain = std::ranges::all_of(words, [](const std::string& word) {
    return is_word_for_requests(word) ||
           is_among(word, {"count", "cnt",  "num", "number", "n",      "of",      "doc", "http",   "total",
                           "rate",  "per",  "s",   "sec",    "second", "m",       "min", "minute", "h",
                           "hr",    "hour", "rps", "qps",    "rpm",    "arrival", "qpm", "reqps"});
  });
  if (!is_plain) return std::nullopt;
  if (period_in(words) || has({"rate"})) return Meaning::rates;
  // "request" alone is the text of one.
  const bool is_plural = names_requests && !has({"request", "req"});
  if (!is_plural && !has({"count", "cnt"})) return std::nullopt;
  return words.back() == "total" ? Meaning::totals : Meaning::counts;
}

bool names_samples(std::string_view name) {
  return std::ranges::any_of(words_of_name(name), [](const std::string& word) {
    return is_among(word, {"value", "throughput", "traffic", "requests", "rps", "qps"});
  });
}

struct ShownValue {
  WrittenNumber number;
  double factor = 1;
  std::optional<Duration> period;  // Of a rate that names it.
};

bool is_missing(std::string_view cell) {
  return is_among(boost::to_lower_copy(std::string(trimmed(cell))),
                  {"", "-", "nan", "null", "undefined", "n/a", "none", "no data"});
}

std::optional<ShownValue> parse_shown(std::string_view cell) {
  if (const auto number = parse_number(cell)) return ShownValue{*number};
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  const std::size_t suffix_at = std::ranges::find_if(cell, is_letter) - cell.begin();
  const auto number = parse_number(cell.substr(0, suffix_at));
  if (!number) return std::nullopt;
  ShownValue shown{*number};
  std::string_view suffix = trimmed(cell.substr(suffix_at));
  constexpr std::array<std::pair<std::string_view, double>, 4> prefixes{
      {{"K", 1e3}, {"k", 1e3}, {"Mil", 1e6}, {"M", 1e6}}};
  for (const auto& [prefix, factor] : prefixes) {
    if (shown.factor != 1 || !suffix.starts_with(prefix)) continue;
    shown.factor = factor;
    suffix.remove_prefix(prefix.size());
  }
  const std::vector<std::string> unit = words_of_name(suffix);
  if (unit.empty()) return shown;
  shown.period = period_in(unit);
  const bool counts_requests = is_word_for_requests(unit[0]) || unit[0] == "c" || unit.size() == 1;
  return shown.period && counts_requests ? std::optional(shown) : std::nullopt;
}

// A series may have no value yet in the first row, or a broken one, which its reader will refuse.
std::vector<std::size_t> columns_of_numbers(const FirstRow& row) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < row.names.size(); ++column) {
    if (column == row.time_column || row.names[column].empty()) continue;
    const std::string& cell = row.cells[column];
    const bool is_named = meaning_of_name(row.names[column]) || names_samples(row.names[column]);
    if (is_named || is_missing(cell) || cell.starts_with('#') || parse_shown(cell)) columns.push_back(column);
  }
  return columns;
}

std::optional<Meaning> meaning_of_column(const FirstRow& row, std::size_t column) {
  const auto shown = parse_shown(row.cells[column]);
  return shown && shown->period ? Meaning::rates : meaning_of_name(row.names[column]);
}

std::size_t column_named(const InputFile& file, const FirstRow& row, const std::string& name) {
  auto found = std::ranges::find(row.names, name);
  if (found == row.names.end()) found = std::ranges::find(row.names, column_key(name), column_key);
  if (found != row.names.end()) return found - row.names.begin();
  file.refuse(fmt::format("has no column called {}, only {}", quoted_excerpt(name), listed_names(row.names)),
              row.line);
}

[[noreturn]] void ask_for_values(const InputFile& file, const FirstRow& row,
                                 const std::vector<std::size_t>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const std::size_t column : columns) names.push_back(row.names[column]);
  if (names.empty()) file.refuse("has no column of numbers beside its times, which `rows` needs", row.line);
  file.refuse(
      fmt::format("has several columns that may count its requests: {}. Choose one (`values: NAME`, or "
                  "--values NAME), or export their sum as one series. If each row is one request, "
                  "give `rows: requests`",
                  listed_names(names)),
      row.line);
}

}  // namespace

ValueColumn::ValueColumn(Location where, Meaning meaning, char separator)
    : where_(std::move(where)),
      meaning_(meaning),
      separator_(separator),
      rate_period_(period_in(words_of_name(where_.key)).value_or(1s)) {}

double ValueColumn::read(std::string_view cell, int line) const {
  const auto refuse = [&](std::string_view problem) {
    throw InputError({where_.file, line, where_.key}, fmt::format("{} {}", quoted_excerpt(cell), problem));
  };
  const auto shown = parse_shown(cell);
  if (!shown && is_missing(cell)) return std::numeric_limits<double>::quiet_NaN();
  constexpr long double most = 1e18L;
  if (!shown || shown->number.value < 0 || shown->number.value > most)
    refuse("is not a number of requests, or a rate such as 22 or 1.2K req/s");
  if (shown->period && meaning_ != Meaning::rates) refuse("is a rate; give `rows: rates`");
  double value = static_cast<double>(shown->number.value) * shown->factor;
  if (shown->number.ambiguous) {
    const bool is_whole = meaning_ != Meaning::rates && shown->factor == 1;
    const bool has_comma = shown->number.decimal_mark == ',';
    // Semicolons stand between cells where the comma marks decimals, and the point may then group.
    if (has_comma && is_whole && separator_ != ';') {
      value *= 1000;
    } else if (has_comma ? separator_ != ';' : separator_ == ';' && is_whole) {
      refuse("is ambiguous: its mark may stand before decimals or group thousands; save it without grouping");
    }
  }
  return meaning_ == Meaning::rates ? value / to_seconds(shown->period.value_or(rate_period_)) : value;
}

std::optional<ChosenValues> choose_values(const InputFile& file, const FirstRow& row,
                                          const LogSource& source) {
  if (source.rows == Meaning::requests) return std::nullopt;
  std::vector<std::size_t> columns = columns_of_numbers(row);
  if (!source.values.empty()) {
    columns = {column_named(file, row, source.values)};
  } else {
    std::vector<std::size_t> named = columns;
    std::erase_if(named, [&](std::size_t column) { return !meaning_of_column(row, column); });
    // Traefik numbers its requests in `RequestCount`.
    const bool is_traefik = std::ranges::count(row.names, "StartUTC") > 0;
    if ((named.empty() || is_traefik) && !source.rows) return std::nullopt;
    // A unit in the cells is that of the whole panel, so it singles out none of its series.
    const auto by_name = [&](std::size_t column) { return meaning_of_name(row.names[column]).has_value(); };
    if (!named.empty() && std::ranges::all_of(named, by_name)) columns = named;
    if (columns.size() != 1) ask_for_values(file, row, columns);
  }
  const auto meaning = source.rows ? source.rows : meaning_of_column(row, columns[0]);
  if (!meaning) {
    file.refuse(
        fmt::format("does not say what the numbers in {} are; give `rows: counts`, `rows: rates` (per "
                    "second) or `rows: totals`, or --rows",
                    quoted_excerpt(row.names[columns[0]])),
        row.line);
  }
  return ChosenValues{columns[0], *meaning};
}

std::optional<std::size_t> column_about_request(ColumnNames names) {
  const auto is_about_one = [](const std::string& word) {
    return is_among(word, {"status", "method", "path", "url", "uri", "id", "code", "tokens", "length"});
  };
  const auto found = std::ranges::find_if(names, [&](const std::string& name) {
    // The labels of a series use the same words.
    if (name.find_first_of("{(=") != std::string::npos) return false;
    return name == "request" || std::ranges::any_of(words_of_name(name), is_about_one);
  });
  return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

std::vector<std::string> unexplained_numbers(const FirstRow& row) {
  // Grafana's series may be called anything, such as "status 200".
  const bool has_samples =
      row.names[row.time_column] == "Time" || std::ranges::any_of(row.names, names_samples);
  if (column_about_request(row.names) && !has_samples) return {};
  std::vector<std::string> names;
  for (const std::size_t column : columns_of_numbers(row)) names.push_back(row.names[column]);
  return names;
}

}  // namespace cotenant::importers
