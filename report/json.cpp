#include "report/json.hpp"

#include <nlohmann/json.hpp>

#include "base/version.hpp"

namespace cotenant {

Json new_document(std::string_view kind) {
  return {{"version", document_version},
          {"kind", kind},
          {"generator", "cotenant " + std::string(program_version())}};
}

std::string document_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json json_us(std::optional<Duration> duration) {
  return duration ? Json(to_microseconds(*duration)) : Json();
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json or_null(std::optional<double> number) {
  return number ? Json(*number) : Json();
}

Json or_null(std::optional<int> number) {
  return number ? Json(*number) : Json();
}

Json or_null(std::optional<bool> truth) {
  return truth ? Json(*truth) : Json();
}

}  // namespace cotenant
