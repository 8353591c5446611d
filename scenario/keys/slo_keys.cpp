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
  constexpr std::array marks{"token", "ttft", "tpot", "itl", "tbt", "ttst", "prefill", "decode"};
  return std::ranges::any_of(marks, [&](const char* mark) { return word.find(mark) != std::string::npos; });
}

Table<Slo> slo_table() {
  const Type<Duration> limit = duration(1ns, limits::time);
  const auto add_percentile = [read = limit.read](Slo& slo, const Value& value) {
    const double quantile = *quantile_of(value.key());
    if (quantile <= 0 || quantile > 1) {
      value.fail("a percentile is above 0 and at most 100; write p99.9, not p999");
    }
    if (std::ranges::count(slo.latency, quantile, &LatencyBound::quantile) > 0) {
      value.fail("this percentile is given twice; keep one of the two");
    }
    slo.latency.push_back({.key = folded(value.key()), .quantile = quantile, .limit = read(value)});
  };
  return Table<Slo>(
             "slo",
             {key<Slo>(
                  "p99", unread(limit.shape),
                  "The most that this percentile of latency may be. Any percentile will do: p50, p95, p99.9.",
                  add_percentile)
                  .family([](std::string_view name) { return quantile_of(name).has_value(); },
                          R"(^[pP]([0-9]{1,2}(\.[0-9]+)?|100)$)"),
              key<Slo>("max", limit, "The most that any request's latency may be.",
                       [](Slo& slo, Duration most) { slo.latency.push_back({"max", 1.0, most}); }),
              key<Slo>("mean", limit, "The most that the mean latency may be.",
                       [](Slo& slo, Duration most) { slo.latency.push_back({"mean", std::nullopt, most}); }),
              key<Slo>("throughput", &Slo::throughput_per_second,
                       rate(limits::lowest_rate, limits::highest_rate * 1000),
                       "The fewest requests that all replicas together must finish.")})
      .refuse(
          is_per_token,
          "an SLO per token cannot be checked: cotenant models whole requests, not the tokens, KV cache and "
          "continuous batching of an LLM server. Such a server can be a neighbour, without an `slo` or with "
          "one on whole requests")
      .refuse([](std::string_view name) { return name == "median"; }, "unknown key; did you mean `p50`?");
}

}  // namespace

Type<Slo> slo() {
  return slo_table().type();
}

}  // namespace cotenant::keys
