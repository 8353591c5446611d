#pragma once

#include <algorithm>
#include <string>

#include "scenario/scenario.hpp"

namespace cotenant {

inline void warn(Scenario& scenario, const std::string& warning) {
  if (std::ranges::find(scenario.warnings, warning) == scenario.warnings.end()) {
    scenario.warnings.push_back(warning);
  }
}

// A fault in a file is reported with the place in the scenario that names the file.
void naming(const Location& where, const auto& import) {
  try {
    import();
  } catch (const InputError& error) {
    throw InputError(where, error.what());
  }
}

}  // namespace cotenant
