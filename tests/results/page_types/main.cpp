// Prints report/page/documents.d.ts: the types of results/, in TypeScript.
#include <fmt/format.h>

#include <boost/core/demangle.hpp>
#include <regex>
#include <set>

#include "results/document.hpp"

namespace {

using namespace cotenant;
using namespace cotenant::results;

class Declarations {
 public:
  template <typename... Kinds>
  explicit Declarations(const std::variant<std::monostate, Kinds...>&) {
    (type_of(Kinds{}), ...);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  struct Members {
    std::vector<std::string> lines;
    std::string base;
  };

  static std::string type_of(bool) { return "boolean"; }
  static std::string type_of(const Text&) { return "string"; }
  template <typename T>
  std::string type_of(const std::vector<T>&) {
    return type_of(T{}) + "[]";
  }
  template <typename T>
  std::string type_of(const T& value) {
    if constexpr (HasFields<T>) {
      return declare(value);
    } else if constexpr (requires { value.has_value(); }) {
      return fmt::format("Maybe<{}>", type_of(typename T::value_type{}));
    } else {
      return std::is_enum_v<T> ? "string" : "number";
    }
  }

  void add(Members& members, const char* key, const auto& field) {
    members.lines.push_back(fmt::format("{}: {}", key, type_of(field)));
  }
  template <typename T>
  void add(Members& members, const char* key, const Added<T>&) {
    members.lines.push_back(fmt::format("{}?: {}", key, type_of(T{})));
  }
  template <typename T>
  void add(Members& members, const char*, const Inline<T>&) {
    members.base = " extends " + type_of(T{});
  }

  // A struct becomes an interface, and an instance of a template is spelt out where it is used.
  template <typename T>
  std::string declare(const T& entry) {
    static const std::regex affixes(".*::|(Entry|Document)$");
    const std::string full_name = boost::core::demangle(typeid(T).name());
    std::string name = std::regex_replace(full_name, affixes, "");
    Members members;
    if constexpr (requires { T::kind; })
      members.lines = {"version: number", fmt::format("kind: '{}'", T::kind), "generator: string"};
    for_each_field(entry, [&](const char* key, const auto& field) { add(members, key, field); });
    if (full_name.ends_with('>')) return fmt::format("{{ {} }}", fmt::join(members.lines, "; "));
    if (declared_.insert(name).second)
      text_ += fmt::format("\ninterface {}{} {{\n  {};\n}}\n", name, members.base,
                           fmt::join(members.lines, ";\n  "));
    return name;
  }

  std::set<std::string> declared_;
  std::string text_;
};

}  // namespace

int main() try {
  fmt::print(
      "// scripts/generate writes this file from the types in results/. The manual defines every field.\n\n"
      "type Maybe<T> = T | null;\n{}",
      Declarations(Document()).text());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
