#include "report/compared_result.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/printable.hpp"
#include "report/result_json.hpp"

namespace cotenant {
namespace {

// No figure of a run comes near this, and in nanoseconds it still fits a Duration.
constexpr double largest_figure = 4e15;

// A value that knows where it stands.
class Field {
 public:
  Field(const Json& value, Location where) : value_(&value), where_(std::move(where)) {}

  Field operator[](const char* key) const {
    const Location place{.file = where_.file, .key = where_.key.empty() ? key : where_.key + "." + key};
    if (!value_->contains(key)) throw InputError(place, "is missing; write the result again");
    return {value_->at(key), place};
  }

  [[nodiscard]] std::vector<Field> items() const {
    require(value_->is_array(), "a list");
    std::vector<Field> items;
    for (const Json& item : *value_) {
      items.emplace_back(
          item, Location{.file = where_.file, .key = fmt::format("{}[{}]", where_.key, items.size())});
    }
    return items;
  }
  [[nodiscard]] std::string text() const {
    require(value_->is_string(), "text");
    return value_->get<std::string>();
  }
  [[nodiscard]] std::optional<bool> flag() const {
    if (value_->is_null()) return std::nullopt;
    require(value_->is_boolean(), "true, false or null");
    return value_->get<bool>();
  }
  [[nodiscard]] std::optional<double> number() const {
    if (value_->is_null()) return std::nullopt;
    require(value_->is_number() && *value_ >= 0 && *value_ <= largest_figure,
            "null or a number from 0 to 4e15");
    return value_->get<double>();
  }

  void require(bool holds, std::string_view what) const {
    if (!holds) throw InputError(where_, fmt::format("must be {}", what));
  }

 private:
  const Json* value_;
  Location where_;
};

ComparedTenant compared_tenant(const Field& tenant) {
  using enum Figure::Unit;
  ComparedTenant compared{
      .name = tenant["name"].text(), .status = tenant["status"].text(), .slo_met = tenant["slo_met"].flag()};
  compared.figures = {{"replicas", "replicas", count, tenant["replicas"].number()},
                      {"requests", "requests", count, tenant["requests"].number()},
                      {"unfinished", "unfinished", count, tenant["unfinished"].number()},
                      {"throughput_rps", "throughput", per_second, tenant["throughput_rps"].number()}};
  for (const char* key : {"mean", "p50", "p95", "p99", "max"}) {
    compared.figures.push_back(
        {fmt::format("{}_us", key), key, microseconds, tenant["latency_us"][key].number()});
  }
  compared.figures.push_back({"gpu_share", "GPU share", share, tenant["gpu_share"].number()});
  compared.figures.push_back({"cpu_cores", "CPU cores", cores, tenant["cpu_cores"].number()});
  return compared;
}

}  // namespace

ComparedResult compared_result(const Json& document, const std::string& path, const std::string& file) {
  const Field root(document, {.file = file});
  if (const std::string kind = root["kind"].text(); kind != result_kind) {
    throw InputError({.file = file, .key = "kind"},
                     fmt::format("is `{}`, but only results of `run` and `simulate` can be compared",
                                 shortened(kind, 40)));
  }
  const Field verdict = root["verdict"];
  ComparedResult result{.path = path,
                        .scenario = root["scenario"].text(),
                        .source = root["source"].text(),
                        .checked_on_hardware = root["checked_on_hardware"].flag(),
                        .gpu = root["gpu"]["name"].text(),
                        .sharing = root["sharing"].text(),
                        .duration_seconds = root["duration_s"].number().value_or(0),
                        .interrupted = root["interrupted"].flag().value_or(false),
                        .execution = verdict["execution"].text()};
  // Release 0.1.0 stored the gap between two kernels of a shared context as a switch.
  const bool takes_turns =
      result.sharing != to_string(Sharing::mps) && result.sharing != to_string(Sharing::one_process);
  for (const char* label : {"slice", "switch", "overlap"}) {
    const std::string key = fmt::format("{}_us", label);
    const std::optional<double> value = verdict[key.c_str()].number();
    result.verdict.push_back(
        {key, label, Figure::Unit::microseconds, takes_turns || key == "overlap_us" ? value : std::nullopt});
  }
  std::set<std::string> names;
  for (const Field& tenant : root["tenants"].items()) {
    result.tenants.push_back(compared_tenant(tenant));
    tenant["name"].require(names.insert(result.tenants.back().name).second, "the name of only one tenant");
  }
  for (const Field& warning : root["warnings"].items()) result.warnings.push_back(warning.text());
  return result;
}

}  // namespace cotenant
