#pragma once

#include <optional>
#include <string>

#include "analysis/summary.hpp"
#include "report/json.hpp"

// Which figures a real run could see, and in which of its parts.
namespace cotenant {

struct SeenMemory {
  std::optional<Bytes> total;
  std::optional<Bytes> contexts;
  std::optional<Bytes> allocated;
};

SeenMemory seen_memory(const Summary& summary, MemoryUse memory);

// Empty for a run without users' own programs.
std::string parts_sentence(const Summary& summary);
// Null for such a run.
Json parts_json(const Summary& summary);

// Null where the driver did not tell.
Json throttling_json(const Origin& origin);

}  // namespace cotenant
