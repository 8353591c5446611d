#pragma once

#include <string>
#include <vector>

#include "analysis/summary.hpp"

namespace cotenant::analysis {

// What the reader must know before trusting the figures: overload, thin evidence, lost records.
std::vector<std::string> warnings_about(const Summary& summary);

}  // namespace cotenant::analysis
