#include "report/deploy/document.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include "base/error.hpp"
#include "report/sizing_report.hpp"
#include "report/stored_result.hpp"

namespace cotenant::deploy {
namespace {

void require_finished(const Json& document, const std::filesystem::path& result) {
  // A sizing that came to its end always names what limits it.
  const bool cut_short = document.at("kind") == sizing_kind && document.at("limited_by").is_null();
  const bool interrupted = document.value("interrupted", false);
  if (!cut_short && !interrupted) return;
  throw InputError({.file = document_file(result), .key = interrupted ? "interrupted" : "limited_by"},
                   "this result is unfinished, because its command was interrupted; run that command again, "
                   "and export the new result");
}

}  // namespace

void with_document(const std::filesystem::path& result, const std::function<void(const Json&)>& use) {
  try {
    const Json document = read_document(result);
    require_finished(document, result);
    use(document);
  } catch (const Json::exception& problem) {
    throw InputError({.file = document_file(result)},
                     fmt::format("is not a result of cotenant ({}); write the result again", problem.what()));
  }
}

bool is_multiplied(const Json& document) {
  return document.value("divided", false) && !document.contains("deploy_replicas");
}

}  // namespace cotenant::deploy
