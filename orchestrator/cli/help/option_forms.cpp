#include "orchestrator/cli/help/option_forms.hpp"

#include <sstream>

namespace cotenant::cli {

bool is_positional(const Option& option) {
  return !option.name.starts_with('-');
}

bool is_flag(const Option& option) {
  return std::holds_alternative<bool*>(option.target);
}

std::vector<std::string> spellings_of(const Option& option) {
  std::vector<std::string> spellings;
  std::istringstream names(option.name);
  for (std::string name; std::getline(names, name, ',');) spellings.push_back(name);
  return spellings;
}

std::vector<Option> common_options(bool* quiet, bool* verbose) {
  return {{.name = "-q,--quiet", .help = "Log only warnings and errors", .target = quiet},
          {.name = "-v,--verbose", .help = "Log each step", .target = verbose}};
}

std::vector<Option> with_common_options(const Command& command) {
  std::vector<Option> options = command.options;
  for (Option& option : common_options()) options.push_back(std::move(option));
  return options;
}

}  // namespace cotenant::cli
