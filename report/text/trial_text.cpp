#include "report/text/trial_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/readable.hpp"
#include "planning/trial/engine_shares.hpp"
#include "workloads/window_text.hpp"

namespace cotenant::report {

std::string conditions_text(planning::ClusterPlatform platform, double headroom) {
  return (platform == planning::ClusterPlatform::any ? ""
                                                     : fmt::format(", platform {}", to_string(platform))) +
         (headroom > 0 ? fmt::format(", {:g}% headroom", 100 * headroom) : "");
}

std::string latency_or_endless(double microseconds) {
  return std::isfinite(microseconds) ? readable(from_microseconds(microseconds)) : "endless";
}

std::optional<NearestBound> nearest_bound(const planning::Trial& trial) {
  if (trial.lost_a_replica()) return std::nullopt;
  std::optional<NearestBound> nearest;
  for (const planning::TenantTrial& tenant : trial.tenants) {
    for (const planning::BoundEstimate& estimate : tenant.bounds) {
      if (!nearest || estimate.share() > nearest->estimate->share()) nearest = {&tenant, &estimate};
    }
  }
  return nearest;
}

std::string nearest_bound_text(const planning::Trial& trial, bool with_name, bool with_interval) {
  const auto nearest = nearest_bound(trial);
  if (!nearest) return "";
  const auto [value, low, high] = nearest->estimate->microseconds;
  const LatencyBound& bound = nearest->estimate->bound;
  const std::string interval =
      with_interval && std::isfinite(value)
          ? fmt::format(" ({} to {})", latency_or_endless(low), latency_or_endless(high))
          : "";
  return fmt::format("{}{} {}{} of {}", with_name ? nearest->tenant->name + " " : "", bound.key,
                     latency_or_endless(value), interval, readable(bound.limit));
}

Cell outcome_cell(const planning::Trial& trial) {
  const std::string marginal =
      std::string(trial.certain ? "" : ", marginal") + (trial.needs_whole_logs() ? " (estimated)" : "");
  if (trial.fits()) return {"fits" + marginal, trial.certain ? Tone::good : Tone::caution};
  const bool grows = std::ranges::any_of(trial.tenants, [&](const planning::TenantTrial& tenant) {
    return tenant.queue_grows && tenant.name == trial.miss->tenant;
  });
  return {fmt::format("NO: {}{}{}", to_string(trial.miss->limit), grows ? ", queue grows without bound" : "",
                      marginal),
          Tone::bad};
}

std::string engines_table(const std::vector<std::pair<std::string, const Scenario*>>& nodes,
                          Palette palette) {
  const bool named = nodes.size() > 1;
  std::vector<Column> columns{
      {"LLM server", Align::left}, {"replicas"}, {"gpu_memory_utilization"}, {"KV cache"}};
  if (named) columns.insert(columns.begin(), {"node", Align::left});
  Table table(std::move(columns));
  bool any = false;
  for (const auto& [node, scenario] : nodes) {
    for (const Tenant& tenant : scenario->tenants) {
      if (!planning::has_engine(tenant)) continue;
      const LlmEngine& engine = *tenant.llm->engine;
      std::vector<Cell> row{tenant.name, std::to_string(tenant.replicas),
                            fmt::format("{}", engine.gpu_memory_utilization),
                            fmt::format("{} tokens", engine.kv_cache_tokens())};
      if (named) row.insert(row.begin(), Cell(node));
      table.add_row(std::move(row));
      any = true;
    }
  }
  return any ? "\n" + table.render(palette) : "";
}

std::string windows_table(const std::vector<std::pair<std::string, const planning::Trial*>>& nodes,
                          Palette palette) {
  const bool named = nodes.size() > 1;
  std::vector<Column> columns{{"tenant", Align::left}, {"replicas"}, {"worst window", Align::left}};
  if (named) columns.insert(columns.begin(), {"node", Align::left});
  Table table(std::move(columns));
  bool any = false;
  for (const auto& [node, trial] : nodes) {
    for (const planning::TenantTrial& tenant : trial->tenants) {
      if (!tenant.worst_window) continue;
      std::vector<Cell> row{tenant.name, std::to_string(tenant.replicas),
                            workloads::window_sentence(*tenant.worst_window)};
      if (named) row.insert(row.begin(), Cell(node));
      table.add_row(std::move(row));
      any = true;
    }
  }
  return any ? "\n" + table.render(palette) : "";
}

}  // namespace cotenant::report
