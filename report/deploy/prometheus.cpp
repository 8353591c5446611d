#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "report/deploy/document.hpp"
#include "report/deploy/result_file.hpp"
#include "report/plan_report.hpp"
#include "report/sizing_report.hpp"

namespace cotenant::deploy {
namespace {

// The inside of a series' braces.
class Labels {
 public:
  [[nodiscard]] Labels with(std::string_view name, const Json& value) const {
    if (value.is_null()) return *this;
    Labels more = *this;
    more.text_ += fmt::format("{}{}=\"", text_.empty() ? "" : ",", name);
    for (const char character : value.is_string() ? value.get<std::string>() : value.dump()) {
      if (character == '\\' || character == '"' || character == '\n') more.text_ += '\\';
      more.text_ += character == '\n' ? 'n' : character;
    }
    more.text_ += '"';
    return more;
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

// The format wants all series of a metric together.
class Gauges {
 public:
  // A null value is left out. `per_unit`: how many of the value's unit make the metric's.
  void set(const std::string& name, std::string_view help, const Labels& labels, const Json& value,
           double per_unit = 1) {
    if (value.is_null()) return;
    std::string& family = families_[name];
    if (family.empty())
      family = fmt::format("# HELP cotenant_{0} {1}\n# TYPE cotenant_{0} gauge\n", name, help);
    const double number = value.is_boolean() ? static_cast<double>(value.get<bool>()) : value.get<double>();
    family += fmt::format("cotenant_{}{{{}}} {:.12g}\n", name, labels.text(), number / per_unit);
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const auto& [name, family] : families_) all += family;
    return all;
  }

 private:
  std::map<std::string, std::string> families_;
};

void add_tenants(Gauges& gauges, const Labels& place, const Json& tenants) {
  for (const Json& tenant : tenants) {
    const Labels labels = place.with("tenant", tenant.at("name"));
    for (const auto& [statistic, microseconds] : tenant.at("latency_us").items()) {
      gauges.set("latency_seconds", "Latency of a request, from when it was due.",
                 labels.with("statistic", statistic), microseconds, 1e6);
    }
    gauges.set("throughput_requests_per_second", "Requests served by the tenant's replicas on one GPU.",
               labels, tenant.at("throughput_rps"));
    gauges.set("slo_met", "1 if the tenant's SLO holds.", labels, tenant.at("slo_met"));
  }
}

void add_placement(Gauges& gauges, const Labels& result, const Json& document) {
  for (const Json& node : document.at("placement")) {
    const Labels labels = result.with("node", node.value("node", Json()))
                              .with("gpu", node.at("gpu").at("name"))
                              .with("sharing", node.at("sharing"));
    gauges.set("slots", "Replicas that one GPU of the node takes.", labels, node.at("slots"));
    gauges.set("memory_used_bytes", "GPU memory in use on the node's fullest GPU, contexts included.", labels,
               node.at("worst_gpu").at("memory_bytes"));
    for (const Json& tenant : node.at("tenants")) {
      gauges.set("placed_replicas", "Replicas of the tenant on the node.",
                 labels.with("tenant", tenant.at("name")), tenant.at("replicas"),
                 is_multiplied(document) ? node.at("gpus").get<double>() : 1);
    }
    add_tenants(gauges, labels, node.at("worst_gpu").at("tenants"));
  }

  gauges.set("memory_checked", "1 if the memory of every tenant was known.", result,
             document.at("memory_checked"));
}

void add_sizing(Gauges& gauges, const Labels& result, const Json& document) {
  const Labels labels = result.with("tenant", document.at("tenant"))
                            .with("gpu", document.at("gpu").at("name"))
                            .with("sharing", document.at("sharing"))
                            .with("limited_by", document.at("limited_by"));
  gauges.set("max_replicas", "The most replicas of the tenant that fit on one GPU.", labels,
             document.at("max_replicas"));
  gauges.set("max_rate_requests_per_second", "The highest request rate that one replica can take.", labels,
             document.at("max_rate_rps"));
  gauges.set("marginal", "1 if the answer could be another within the model's error.", labels,
             document.at("marginal"));
}

void add_plan(Gauges& gauges, const Labels& result, const Json& document) {
  gauges.set("plan_gpus", "GPUs in the plan, without spares.", result, document.at("gpus"));
  gauges.set("plan_cost", "Cost of the plan, in the unit of the prices, or else in GPUs.", result,
             document.at("cost"));
  gauges.set("plan_cost_lower_bound", "What no plan can cost less than.", result,
             document.at("lower_bound").at("cost"));
  for (const Json& service : document.at("services")) {
    gauges.set("plan_replicas", "Replicas of the service; 0 if it could not be placed.",
               result.with("tenant", service.at("name")), service.at("replicas"));
  }
}

}  // namespace

std::string prometheus_metrics(const std::filesystem::path& result) {
  Gauges gauges;
  with_document(result, [&](const Json& document) {
    const Json kind = document.value("kind", Json());
    const Labels labels = Labels()
                              .with("scenario", document.value("name", document.value("scenario", Json())))
                              .with("source", document.at("source"));
    if (kind == sizing_kind) {
      add_sizing(gauges, labels, document);
    } else if (kind == plan_kind) {
      add_plan(gauges, labels, document);
    } else {
      add_tenants(gauges, labels, document.at("tenants"));
    }
    if (kind == sizing_kind || kind == plan_kind) add_placement(gauges, labels, document);
    gauges.set("checked_on_hardware", "1 if the simulator was validated on this GPU in this sharing mode.",
               labels, document.at("checked_on_hardware"));
  });
  return gauges.text();
}

}  // namespace cotenant::deploy
