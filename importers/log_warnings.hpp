#pragma once

#include <string>
#include <vector>

#include "importers/request_log.hpp"

namespace cotenant {

// Signs that a log, though it could be read, does not mean what it was taken to mean.
std::vector<std::string> doubts_about(const RequestLog& log);

}  // namespace cotenant
