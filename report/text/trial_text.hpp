#pragma once

#include "planning/platform.hpp"
#include "planning/trial/trial.hpp"
#include "report/text/table.hpp"

// What the answers of `size` and `plan` share.
namespace cotenant::report {

struct NearestBound {
  const planning::TenantTrial* tenant = nullptr;
  const planning::BoundEstimate* estimate = nullptr;
};

// ", platform kubernetes, 20% headroom". Empty with neither.
std::string conditions_text(planning::ClusterPlatform platform, double headroom);

std::string latency_or_endless(double microseconds);

// Of all latency bounds, the one that is nearest to its limit or furthest past it. None if a replica failed.
std::optional<NearestBound> nearest_bound(const planning::Trial& trial);

// "api p99 4.1 ms (3.7 ms to 4.6 ms) of 5 ms". Empty without a bound.
std::string nearest_bound_text(const planning::Trial& trial, bool with_name, bool with_interval);

Cell outcome_cell(const planning::Trial& trial);

// Empty without an LLM server. Each scenario comes with the name of its node, which may be empty.
std::string engines_table(const std::vector<std::pair<std::string, const Scenario*>>& nodes, Palette palette);

// Empty without long logs or `window`.
std::string windows_table(const std::vector<std::pair<std::string, const planning::Trial*>>& nodes,
                          Palette palette);

}  // namespace cotenant::report
