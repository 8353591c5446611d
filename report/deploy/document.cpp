#include "report/deploy/document.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include "base/error.hpp"
#include "report/stored_result.hpp"

namespace cotenant::deploy {

void with_document(const std::filesystem::path& result, const std::function<void(const Json&)>& use) {
  try {
    use(read_document(result));
  } catch (const Json::exception& problem) {
    throw InputError({.file = document_file(result)},
                     fmt::format("is not a result of cotenant ({}); write the result again", problem.what()));
  }
}

}  // namespace cotenant::deploy
