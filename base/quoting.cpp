#include "base/quoting.hpp"

#include <nlohmann/json.hpp>

namespace cotenant {

std::string shell_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char character : text) quoted += character == '\'' ? "'\\''" : std::string(1, character);
  return quoted + "'";
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace cotenant
