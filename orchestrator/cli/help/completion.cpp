
#include <memory>

#include <fmt/format.h>
#include "deploy/quoting.hpp"
#include "orchestrator/cli/command.hpp"
#include "orchestrator/cli/help/option_forms.hpp"
#include "report/text/console.hpp"
#include "scenario/read_profile.hpp"

namespace cotenant::cli {
namespace {

// All three shells read its quotes alike.
using deploy::shell_word;

std::string join_words(const std::vector<std::string>& words, std::string_view joint) {
  return fmt::format("{}", fmt::join(words, joint));
}

std::vector<std::string> words_for(const Option& option) {
  const bool names_gpu = option.name == "GPU" || option.name == "--gpu";
  return names_gpu ? built_in_profiles() : option.choices;
}

bool takes_number(const Option& option) {
  return std::holds_alternative<std::optional<int>*>(option.target) ||
         std::holds_alternative<std::optional<double>*>(option.target);
}

std::string bash_case(const Command& command) {
  std::vector<std::string> flags{"--help"};
  std::vector<std::string> first_words;
  std::string values;
  for (const Option& option : with_common_options(command)) {
    if (is_positional(option)) {
      if (first_words.empty()) first_words = words_for(option);
      continue;
    }
    const std::vector<std::string> names = spellings_of(option);
    flags.insert(flags.end(), names.begin(), names.end());
    if (!is_flag(option)) {
      values += fmt::format("        {}) words={} ;;\n", join_words(names, " | "),
                            shell_word(join_words(words_for(option), " ")));
    }
  }
  return fmt::format(
      "    {})\n      case $previous in\n{}        *)\n          if [[ $current == -* ]]; then words={}\n"
      "          elif ((COMP_CWORD == 2)); then words={}; fi ;;\n      esac ;;\n",
      command.name, values, shell_word(join_words(flags, " ")), shell_word(join_words(first_words, " ")));
}

std::string bash(const std::vector<Command>& commands) {
  std::vector<std::string> names{"--help", "--version"};
  std::string cases;
  for (const Command& command : commands) {
    names.push_back(command.name);
    cases += bash_case(command);
  }
  return fmt::format(R"(# shellcheck shell=bash
_cotenant() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  if ((COMP_CWORD == 1)); then words={}; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _cotenant cotenant
)",
                     cases, shell_word(join_words(names, " ")));
}

std::string zsh_escaped(std::string_view text) {
  std::string result;
  for (const char character : text) {
    if (std::string_view("[]:\\").find(character) != std::string_view::npos) result += '\\';
    result += character;
  }
  return result;
}

std::string zsh_case(const Command& command) {
  std::string specs;
  for (const Option& option : with_common_options(command)) {
    const std::vector<std::string> words = words_for(option);
    const std::string action = !words.empty()         ? "(" + join_words(words, " ") + ")"
                               : takes_number(option) ? " "
                                                      : "_files";
    const char* repeats = std::holds_alternative<std::vector<std::string>*>(option.target) ? "*" : "";
    const std::string help = zsh_escaped(option.help);
    for (const std::string& name : spellings_of(option)) {
      const std::string value =
          is_flag(option) ? "" : fmt::format(":{}:{}", zsh_escaped(option.value), action);
      specs += " \\\n      " + shell_word(is_positional(option)
                                              ? fmt::format("{}:{}:{}", repeats, help, action)
                                              : fmt::format("{}{}[{}]{}", repeats, name, help, value));
    }
  }
  return fmt::format("    {}) _arguments '--help[Show the help]'{} ;;\n", command.name, specs);
}

std::string zsh(const std::vector<Command>& commands) {
  std::string summaries;
  std::string cases;
  for (const Command& command : commands) {
    summaries += fmt::format("    {}\n", shell_word(command.name + ":" + command.summary));
    cases += zsh_case(command);
  }
  return fmt::format(R"(#compdef cotenant
_cotenant() {{
  local -a subcommands=(
{}  )
  if ((CURRENT == 2)); then
    _describe command subcommands
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _cotenant ]]; then _cotenant "$@"; else compdef _cotenant cotenant; fi
)",
                     summaries, cases);
}

std::string fish_line(const Command& command, const Option& option) {
  const std::vector<std::string> words = words_for(option);
  if (is_positional(option) && words.empty()) return {};
  std::string line = fmt::format("complete -c cotenant -n '__fish_seen_subcommand_from {}'", command.name);
  if (!is_positional(option)) {
    for (const std::string& name : spellings_of(option)) {
      line += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    if (!is_flag(option)) line += option.choices.empty() && !takes_number(option) ? " -r" : " -x";
    line += " -d " + shell_word(option.help);
  }
  return line + (words.empty() ? "" : " -a " + shell_word(join_words(words, " "))) + "\n";
}

std::string fish(const std::vector<Command>& commands) {
  std::string script;
  for (const Command& command : commands) {
    script += fmt::format("complete -c cotenant -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                          shell_word(command.summary));
    for (const Option& option : with_common_options(command)) script += fish_line(command, option);
  }
  return script;
}

}  // namespace

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  return {.name = "completion",
          .summary = "Print the script that completes cotenant's commands in a shell",
          .examples = {"source <(cotenant completion bash)",
                       "cotenant completion fish > ~/.config/fish/completions/cotenant.fish"},
          .options = {{.name = "SHELL",
                       .help = "The shell",
                       .target = shell.get(),
                       .required = true,
                       .choices = {"bash", "zsh", "fish"}}},
          .run = [shell] {
            const auto write = *shell == "bash" ? bash : *shell == "zsh" ? zsh : fish;
            report::print_output(write(all_commands()));
            return ExitCode::ok;
          }};
}

}  // namespace cotenant::cli
