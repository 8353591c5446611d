#include "scenario/yaml/node.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>

#include "base/error.hpp"
#include "scenario/yaml/prepared_text.hpp"
#include "scenario/yaml/tree_builder.hpp"
#include "scenario/yaml/words.hpp"

// The only file that sees yaml-cpp. It uses the parser's events, for YAML::Load would hide repeated keys.
namespace cotenant::yaml {
namespace {

[[noreturn]] void refuse_tab(const std::string& file, int line) {
  throw InputError({.file = file, .line = line}, "this line is indented with a tab; YAML allows only spaces");
}

class Events : public YAML::EventHandler {
 public:
  Events(const std::string& file, const std::vector<int>& tabbed)
      : file_(file), tabbed_(tabbed), tree_(file) {}

  [[nodiscard]] const Entry& root() const { return tree_.root(); }
  [[nodiscard]] int last_line() const { return last_line_; }
  [[nodiscard]] bool in_brackets() const { return !flow_.empty() && flow_.back(); }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { tree_.leaf({}, line(mark), anchor); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override { tree_.alias(line(mark), anchor); }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                const std::string& text) override {
    tree_.leaf({.kind = Node::Kind::scalar, .text = text}, line(mark), anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(Node::Kind::list, mark, anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(Node::Kind::mapping, mark, anchor, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  // Inside brackets, and so in JSON, tabs are harmless.
  int line(const YAML::Mark& mark) {
    last_line_ = mark.line + 1;
    if (!flow_.empty() && !flow_.back() && std::ranges::binary_search(tabbed_, last_line_)) {
      refuse_tab(file_, last_line_);
    }
    return last_line_;
  }
  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    tree_.open(kind, line(mark), anchor);
    flow_.push_back(in_brackets() || style == YAML::EmitterStyle::Flow);
  }
  void close() {
    tree_.close();
    flow_.pop_back();
  }

  const std::string& file_;
  const std::vector<int>& tabbed_;
  TreeBuilder tree_;
  std::vector<bool> flow_;
  int last_line_ = 1;
};

std::string advice_for(const std::string& complaint) {
  if (complaint == YAML::ErrorMsg::END_OF_MAP_FLOW) return "is a } or a comma missing here or above?";
  if (complaint == YAML::ErrorMsg::END_OF_SEQ_FLOW) return "is a ] or a comma missing here or above?";
  if (complaint.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR))
    return "mark the value with &name before using *name";
  return "check the indentation, and put text with special characters in single quotes";
}

std::optional<Entry> next_document(YAML::Parser& parser, const std::string& file,
                                   const std::vector<int>& tabbed) {
  Events events(file, tabbed);
  try {
    if (!parser.HandleNextDocument(events)) return std::nullopt;
    return events.root();
  } catch (const YAML::Exception& problem) {
    if (problem.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
      throw InputError({.file = file, .line = events.last_line()},
                       "a quote that opens here or just below is never closed");
    }
    const int line = problem.mark.line + 1;
    if (!events.in_brackets() && !tabbed.empty() && tabbed.front() <= line) refuse_tab(file, tabbed.front());
    throw InputError({.file = file, .line = line},
                     fmt::format("not valid YAML ({}); {}", shown(problem.msg), advice_for(problem.msg)));
  }
}

void emit(YAML::Emitter& out, const Node& node) {
  if (node.kind == Node::Kind::null) {
    out << YAML::Null;
  } else if (node.kind == Node::Kind::scalar) {
    out << (node.quoted ? YAML::DoubleQuoted : YAML::Auto) << node.text;
  } else {
    const bool mapping = node.kind == Node::Kind::mapping;
    if (node.one_line || node.entries.empty()) out << YAML::Flow;
    out << (mapping ? YAML::BeginMap : YAML::BeginSeq);
    for (const Entry& entry : node.entries) {
      if (mapping) out << entry.key;
      emit(out, *entry.node);
    }
    out << (mapping ? YAML::EndMap : YAML::EndSeq);
  }
}

}  // namespace

Entry parse(std::string_view text, const std::string& file) {
  const PreparedText source = prepare_text(text, file);
  const std::vector<int>& tabbed = source.lines_indented_by_tabs;
  std::istringstream stream(source.text);
  YAML::Parser parser(stream);
  std::optional<Entry> found;
  // A stray `---` makes an empty document, which does no harm. A stray comma makes them without end.
  for (int empty = 0; const std::optional<Entry> document = next_document(parser, file, tabbed);) {
    const Location where{.file = file, .line = document->line};
    if (document->node->kind == Node::Kind::null) {
      if (++empty > 8) throw InputError(where, "not valid YAML; is there a stray comma?");
    } else if (found) {
      throw InputError(where, "a second YAML document starts here; keep one in each file");
    } else {
      found = document;
    }
  }
  return found.value_or(Entry{.node = make_node({}), .line = 1});
}

std::string to_yaml(const Node& node) {
  YAML::Emitter out;
  emit(out, node);
  return out.c_str();
}

}  // namespace cotenant::yaml
