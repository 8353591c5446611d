#pragma once

#include <optional>
#include <string>

#include "analysis/summary.hpp"

namespace cotenant::results {

// Why a tenant missed its SLO, or why its queue grows.
struct Cause {
  std::string text;  // Empty where nothing is known.
  // The neighbour that caused more than half of the delay, where the tenant would have done well alone.
  std::optional<int> neighbour;
};

Cause cause_for(const analysis::Summary& summary, int self);

// Which neighbour delays a tenant most. Empty if none does so by much.
std::string worst_delay_sentence(const analysis::Summary& summary);

// The bound on latency that is furthest over its limit, or null.
const analysis::BoundOutcome* furthest_missed(const analysis::SloOutcome& outcome);

}  // namespace cotenant::results
