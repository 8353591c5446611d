#pragma once

#include "results/comparison.hpp"

namespace cotenant::results {

// Adds what people read first: a name for each side after what differs, the failures and the changed SLOs,
// and the headline.
void add_words(ComparisonDocument& comparison, const ResultDocument& a, const ResultDocument& b);

// What the execution of a verdict means: "took turns between kernels".
std::string execution_words(const Text& execution);

}  // namespace cotenant::results
