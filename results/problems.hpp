#pragma once

#include "results/result.hpp"

namespace cotenant::results {

// What a result says first: each tenant that failed, missed its SLO or cannot keep up, the worst first.
// `tenants` are the summary's own.
std::vector<ProblemEntry> problems_of(const analysis::Summary& summary,
                                      const std::vector<TenantEntry>& tenants);

// By how much it missed: "p99 is 12 ms, 2.4 times the limit of 5 ms". Empty if nothing is wrong with its
// figures.
std::string shortfall_of(const TenantEntry& tenant);

// "ran out of memory". Empty for a status that is no failure.
std::string failure_words(const Text& status);

}  // namespace cotenant::results
