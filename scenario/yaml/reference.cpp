#include "scenario/yaml/reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "scenario/yaml/words.hpp"

namespace cotenant::yaml {
namespace {

std::vector<std::string> as_code(std::vector<std::string> words) {
  for (std::string& word : words) word = fmt::format("`{}`", word);
  return words;
}

bool is_same(const TableShape& one, const TableShape& other) {
  return one.title == other.title &&
         std::ranges::equal(one.keys, other.keys, {}, &KeyShape::help, &KeyShape::help);
}

std::string forms_of(const TableShape& table) {
  std::string text;
  if (!table.one_of.empty()) text += fmt::format("Give exactly one of {}.\n", listed(as_code(table.one_of)));
  if (!table.shorthand.empty())
    text += fmt::format("A plain value in place of the mapping is its `{}`.\n", table.shorthand);
  if (table.may_be_blank) text += "It may be left blank.\n";
  return text.empty() ? text : text + "\n";
}

class ReferenceWriter {
 public:
  explicit ReferenceWriter(const std::map<std::string, std::string>& elsewhere) : elsewhere_(elsewhere) {}

  std::string document(const Shape& shape) {
    link_to(*shape.table);
    std::string text;
    // Writing a section queues the tables that it names.
    for (std::size_t written = 0; written < tables_.size();) text += section(*tables_[written++]);
    return text;
  }

 private:
  std::string section(const TableShape& table) {
    std::string text = fmt::format("\n## {}\n\n{}| key | value | default | meaning |\n|---|---|---|---|\n",
                                   table.title, forms_of(table));
    for (const KeyShape& row : table.keys) {
      text += fmt::format("| `{}` | {} | {} | {} |\n", row.name, described(row.shape),
                          row.required ? "required" : row.default_text, row.help);
    }
    return text;
  }

  std::string described(const Shape& shape) {
    using enum Shape::Kind;
    if (shape.kind == choice) return listed(as_code(shape.choices));
    if (shape.kind == list) return "a list, each item " + described(shape.parts.front());
    if (shape.kind == dictionary) return "a mapping from names, each to " + described(shape.parts.front());
    if (shape.kind == table) return shape.table->title.empty() ? "" : link_to(*shape.table);
    if (shape.kind != any_of) return shape.description;
    std::string forms;
    for (const Shape& part : shape.parts) {
      if (const std::string form = described(part); !form.empty())
        forms += (forms.empty() ? "" : ", or ") + form;
    }
    return forms;
  }

  std::string link_to(const TableShape& table) {
    if (const auto away = elsewhere_.find(table.title); away != elsewhere_.end()) {
      return fmt::format("[{}]({})", table.title, away->second);
    }
    auto found =
        std::ranges::find_if(tables_, [&](const TableShape* known) { return is_same(*known, table); });
    if (found == tables_.end()) found = tables_.insert(found, &table);
    // Markdown numbers the anchors of headings that repeat.
    const auto before = std::ranges::count(tables_.begin(), found, table.title, &TableShape::title);
    std::string anchor = boost::algorithm::to_lower_copy(std::string(table.title));
    std::ranges::replace(anchor, ' ', '-');
    return fmt::format("[{}](#{}{})", table.title, anchor, before == 0 ? "" : fmt::format("-{}", before));
  }

  const std::map<std::string, std::string>& elsewhere_;
  std::vector<const TableShape*> tables_;
};

}  // namespace

std::string key_reference(const Shape& document, const std::map<std::string, std::string>& elsewhere) {
  return ReferenceWriter(elsewhere).document(document);
}

}  // namespace cotenant::yaml
