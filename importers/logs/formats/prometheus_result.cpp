#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "importers/formats.hpp"
#include "importers/io/json_stream.hpp"
#include "importers/logs/log_rows.hpp"
#include "importers/logs/log_values.hpp"

namespace cotenant::importers {
namespace {

struct PrometheusSeries {
  std::string name;  // Functions and sums drop it.
  bool is_histogram_part = false;
  std::vector<long double> times;
  std::vector<std::string> values;
};

// Finds {"metric": {LABELS}, "values": [[TIME, "VALUE"], ...]} at any depth.
class PrometheusHandler : public JsonHandler<PrometheusHandler> {
 public:
  PrometheusHandler() = default;

  std::vector<PrometheusSeries> series;

  void reset() { *this = {}; }
  bool EndObject(rapidjson::SizeType members) {
    if (depth == series_depth_) {
      if (!current_.times.empty()) series.push_back(std::move(current_));
      current_ = {};
      member_.clear();
      series_depth_ = 0;
    }
    return JsonHandler::EndObject(members);
  }
  void key(std::string_view name) {
    if (series_depth_ == 0 && (name == "metric" || name == "values")) series_depth_ = depth;
    if (depth == series_depth_) member_ = name;
    label_ = name;
  }
  void text(std::string_view value) {
    if (member_ == "values") current_.values.emplace_back(value);
    if (member_ != "metric") return;
    if (label_ == "__name__") current_.name = value;
    if (label_ == "le" || label_ == "quantile") current_.is_histogram_part = true;
  }
  void number(long double value) {
    if (member_ == "values") current_.times.push_back(value);
  }

 private:
  PrometheusSeries current_;
  int series_depth_ = 0;
  std::string member_;
  std::string label_;
};

// By the conventions for naming counters and recording rules.
std::optional<LogSource::Rows> meaning_of_metric(std::string_view name) {
  const auto mentions = [&](std::string_view word) { return boost::icontains(name, word); };
  if (!mentions("request")) return std::nullopt;
  if (name.ends_with("_count")) return LogSource::Rows::totals;
  if (std::ranges::any_of(std::array{"bytes", "seconds", "tokens", "duration"}, mentions))
    return std::nullopt;
  if (mentions(":rate") || mentions(":irate")) return LogSource::Rows::rates;
  if (name.ends_with("_total") || name == "nv_inference_request_success") return LogSource::Rows::totals;
  return std::nullopt;
}

void require_parts_of_one_whole(const InputFile& file, const std::vector<PrometheusSeries>& all) {
  if (all.empty()) {
    file.refuse(
        "is an answer of Prometheus without samples over time. Ask /api/v1/query_range, with `start`, `end` "
        "and `step`, for a metric that exists");
  }
  for (const PrometheusSeries& series : all) {
    if (series.times.size() != series.values.size())
      file.refuse("is not as Prometheus writes it: each sample must be [TIME, \"VALUE\"]");
    if (series.is_histogram_part)
      file.refuse("holds a histogram's buckets or quantiles; query its `_count`, which counts the requests");
    if (series.name != all.front().name) {
      file.refuse(fmt::format("holds both {} and {}; query the one metric that counts the requests",
                              quoted_excerpt(all.front().name), quoted_excerpt(series.name)));
    }
  }
}

bool is_prometheus_result(const InputFile& file) {
  const auto mentions = [&](std::string_view key) { return boost::contains(file.head(), key); };
  return mentions(R"("resultType")") || file.head().starts_with(R"([{"metric":{)") ||
         (mentions(R"("metric")") && mentions(R"("values")") && !mentions(R"("time)"));
}

LogRows read_prometheus_result(InputFile& file, const LogSource& source) {
  JsonStream json(file);
  json.count_lines();
  PrometheusHandler answer;
  json.parse(answer);
  if (!json.at_end()) json.refuse("there is more text after Prometheus' answer; keep one answer in a file");
  require_parts_of_one_whole(file, answer.series);
  const std::string& name = answer.series.front().name;
  const auto meaning = source.rows ? source.rows : meaning_of_metric(name);
  if (!meaning || meaning == LogSource::Rows::requests) {
    file.refuse(
        fmt::format("is an answer of Prometheus, which does not say what {} are. Give `rows: rates` (or "
                    "--rows rates) for a rate(), `rows: totals` for a counter, or `rows: counts` for an "
                    "increase() over one step",
                    name.empty() ? "its values" : "the values of " + quoted_excerpt(name)));
  }
  LogRows rows{.format = "Prometheus",
               .times = {{.file = file.name()}, 1s, ','},
               .meaning = *meaning,
               .is_certain = true,
               .values_column = name};
  const ValueColumn column({.file = file.name()}, *meaning, ',');
  for (const PrometheusSeries& series : answer.series) {
    if (!rows.values.empty()) rows.series_starts.push_back(rows.values.size());
    for (const long double time : series.times) rows.times.add(time, 0);
    for (const std::string& value : series.values) rows.values.push_back(column.read(value, 0));
  }
  return rows;
}

}  // namespace

// The answer to a range query, from the HTTP API or from promtool.
const Format prometheus_result{
    .syntax = Format::Syntax::json, .matches = is_prometheus_result, .read_log = read_prometheus_result};

}  // namespace cotenant::importers
