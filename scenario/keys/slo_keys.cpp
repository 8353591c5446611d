#include "scenario/keys/slo_keys.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "scenario/limits.hpp"
#include "scenario/yaml/quantities.hpp"
#include "scenario/yaml/table.hpp"
#include "scenario/yaml/words.hpp"

namespace cotenant::keys {
namespace {

using namespace yaml;

// "p99.9" gives 0.999. Shifting the exponent in the text gives the nearest double, as dividing would not.
std::optional<double> quantile_of(std::string_view name) {
  if (name.size() < 2 || name.size() > 12 || (name[0] != 'p' && name[0] != 'P')) return std::nullopt;
  if (name.find_first_not_of("0123456789.", 1) != std::string_view::npos) return std::nullopt;
  const std::string shifted = std::string(name.substr(1)) + "e-2";
  double quantile = 0;
  const char* end = shifted.data() + shifted.size();
  if (std::from_chars(shifted.data(), end, quantile).ptr != end) return std::nullopt;
  return quantile;
}

bool is_per_token(std::string_view name) {
  const std::string word = folded(name);
  if (word == "ttft" || word == "itl" || word == "tpot") return false;
  constexpr std::array marks{"token", "ttft", "tpot", "itl", "tbt", "ttst", "prefill", "decode"};
  return std::ranges::any_of(marks, [&](const char* mark) { return word.find(mark) != std::string::npos; });
}

Table<Slo> bounds_table(const std::string& name) {
  const Type<Duration> limit = duration(1ns, limits::time);
  const auto add_percentile = [read = limit.read](Slo& slo, const Value& value) {
    const double quantile = *quantile_of(value.key());
    if (quantile <= 0 || quantile > 1) {
      value.fail("a percentile is above 0 and at most 100; write p99.9, not p999");
    }
    const auto is_same = [&](const LatencyBound& bound) {
      return bound.quantile == quantile && bound.of == Metric::request;
    };
    if (std::ranges::any_of(slo.latency, is_same)) {
      value.fail("this percentile is given twice; keep one of the two");
    }
    slo.latency.push_back({.key = folded(value.key()), .quantile = quantile, .limit = read(value)});
  };
  return Table<Slo>(
             name,
             {key<Slo>("p99", unread(limit.shape),
                       "The most that this percentile may be. Any percentile will do: p50, p95, p99.9.",
                       add_percentile)
                  .family([](std::string_view given) { return quantile_of(given).has_value(); },
                          R"(^[pP]([0-9]{1,2}(\.[0-9]+)?|100)$)"),
              key<Slo>("max", limit, "The most that the slowest may take.",
                       [](Slo& slo, Duration most) { slo.latency.push_back({"max", 1.0, most}); }),
              key<Slo>("mean", limit, "The most that the mean may be.",
                       [](Slo& slo, Duration most) { slo.latency.push_back({"mean", std::nullopt, most}); })})
      .refuse([](std::string_view given) { return given == "median"; }, "unknown key; did you mean `p50`?");
}

Key<Slo> bounds_on(Metric metric, const std::string& name, const std::string& help) {
  static const Table<Slo> table = bounds_table("bounds per token");
  return key<Slo>(name, table.type(), help, [=](Slo& slo, Slo given) {
    for (LatencyBound& bound : given.latency) {
      bound.key = name + "." + bound.key;
      bound.of = metric;
      slo.latency.push_back(std::move(bound));
    }
  });
}

Table<Slo> slo_table() {
  return bounds_table("slo")
      .add(key<Slo>("throughput", &Slo::throughput_per_second,
                    rate(limits::lowest_rate, limits::highest_rate * 1000),
                    "The fewest requests that all replicas together must finish."))
      .add(
          key<Slo>("window", duration(1s, limits::time),
                   "The bounds on latency must hold in every stretch of this length, such as 1h. Without it, "
                   "they hold over the whole run.",
                   [](Slo& slo, Duration length) { slo.window = length; }))
      .add(bounds_on(Metric::ttft, "ttft",
                     "For an LLM server: the time from a request's due time to its first token."))
      .add(bounds_on(Metric::itl, "itl", "For an LLM server: every gap between two tokens."))
      .add(bounds_on(Metric::tpot, "tpot", "For an LLM server: each request's mean gap between two tokens."))
      .refuse(is_per_token,
              "unknown key; a bound per token is written as `ttft: {p95: 500ms}`, or under `itl` or `tpot`");
}

}  // namespace

Type<Slo> slo() {
  Type<Slo> type = slo_table().type();
  type.read = [read = type.read](const Value& value) {
    Slo given = read(value);
    if (given.window && given.latency.empty())
      value.fail("`window` applies to bounds on latency, and there is none; add one such as `p99: 20ms`");
    return given;
  };
  return type;
}

}  // namespace cotenant::keys
