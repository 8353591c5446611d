#include "scenario/yaml/value.hpp"

#include <fmt/core.h>

#include "base/read_file.hpp"
#include "scenario/limits.hpp"
#include "scenario/yaml/words.hpp"

namespace cotenant::yaml {

Value Value::from_file(const std::filesystem::path& file) {
  return from_text(read_up_to(file, limits::yaml_file), file);
}

Value Value::from_text(std::string_view text, const std::filesystem::path& file) {
  return {std::make_shared<const std::filesystem::path>(file), parse(text, file), ""};
}

Value Value::from_argument(std::string text, std::string option) {
  return {std::make_shared<const std::filesystem::path>(),
          {.node = scalar_node(std::move(text))},
          std::move(option)};
}

Value Value::child(std::size_t index) const {
  const Entry& entry = entry_.node->entries[index];
  if (is_list()) return {file_, entry, fmt::format("{}[{}]", path_, index)};
  return {file_, entry, path_.empty() ? shown(entry.key) : path_ + "." + shown(entry.key)};
}

std::vector<Value> Value::children() const {
  std::vector<Value> values;
  values.reserve(entry_.node->entries.size());
  for (std::size_t index = 0; index < entry_.node->entries.size(); ++index) values.push_back(child(index));
  return values;
}

std::optional<Value> Value::find(std::string_view key) const {
  for (std::size_t index = 0; is_mapping() && index < entry_.node->entries.size(); ++index) {
    if (entry_.node->entries[index].key == key) return child(index);
  }
  return std::nullopt;
}

Location Value::where() const {
  return {.file = *file_, .line = entry_.line, .key = path_};
}

void Value::fail(const std::string& problem) const {
  throw InputError(where(), problem);
}

void Value::expected(std::string_view what) const {
  const std::string found = is_scalar()    ? fmt::format("`{}`", shown(text()))
                            : is_list()    ? "a list"
                            : is_mapping() ? "a mapping"
                                           : "nothing";
  fail(fmt::format("expected {}; found {}", what, found));
}

}  // namespace cotenant::yaml
