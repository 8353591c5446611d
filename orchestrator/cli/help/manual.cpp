#include <fmt/core.h>

#include <array>
#include <memory>

#include "base/version.hpp"
#include "orchestrator/cli/command.hpp"
#include "orchestrator/cli/help/option_forms.hpp"
#include "report/text/console.hpp"
#include "scenario/yaml/words.hpp"

namespace cotenant::cli {
namespace {

struct ExitMeaning {
  ExitCode code;
  const char* meaning;
};

constexpr std::array exit_meanings{
    ExitMeaning{ExitCode::ok, "Done; every SLO and expectation holds"},
    ExitMeaning{
        ExitCode::missed,
        "Done; an SLO or an expectation is missed, too few replicas fit, or a plan leaves a service out"},
    ExitMeaning{ExitCode::bad_input,
                "Bad input or usage; the message names file, line, key and what would be right"},
    ExitMeaning{ExitCode::environment,
                "The environment cannot do it: no GPU, no driver, wrong compute mode, no MPS"},
    ExitMeaning{ExitCode::worker_failed, "A worker failed; the results of the others are kept"},
    ExitMeaning{ExitCode::interrupted, "Interrupted; the results so far are kept"}};

constexpr auto streams_note =
    "Results go to standard output, which under --json is exactly one JSON document. Logs and progress go to "
    "standard error.";

std::string typed(const Option& option) {
  std::string text;
  for (const std::string& name : spellings_of(option)) text += (text.empty() ? "" : ", ") + name;
  if (is_positional(option))
    return std::holds_alternative<std::vector<std::string>*>(option.target) ? text + "..." : text;
  return option.value.empty() ? text : text + " " + option.value;
}

std::string explained(const Option& option) {
  return option.choices.empty() ? option.help
                                : fmt::format("{} ({})", option.help, yaml::listed(option.choices));
}

std::string synopsis(const Command& command) {
  std::string text = "cotenant " + command.name;
  bool has_options = false;
  for (const Option& option : command.options) {
    if (option.required) {
      text += " " + typed(option);
    } else if (is_positional(option)) {
      text += " [" + typed(option) + "]";
    } else {
      has_options = true;
    }
  }
  return has_options ? text + " [OPTIONS]" : text;
}

// A line of text, which roff must not take for a request.
std::string roff(std::string_view text) {
  std::string result = "\\&";
  for (const char character : text) {
    result += character == '\\'   ? "\\e"
              : character == '-'  ? "\\-"
              : character == '\'' ? "\\(aq"
                                  : std::string(1, character);
  }
  return result + "\n";
}

std::string roff_options(const std::vector<Option>& options) {
  std::string text;
  for (const Option& option : options) text += ".TP\n.B " + roff(typed(option)) + roff(explained(option));
  return text;
}

std::string man_page(const std::vector<Command>& commands) {
  std::string page = fmt::format(
      ".TH COTENANT 1 \"\" \"cotenant {}\"\n.SH NAME\ncotenant \\- measure, simulate and size tenants that "
      "share a GPU\n"
      ".SH SYNOPSIS\n.B cotenant\n.I COMMAND\n.RI [ OPTIONS ]\n.SH DESCRIPTION\n{}Every command takes these "
      "options:\n{}.SH COMMANDS\n",
      program_version(), roff(streams_note), roff_options(common_options()));
  for (const Command& command : commands) {
    page += ".SS " + roff(synopsis(command)) + roff(command.summary + ".") + roff_options(command.options) +
            ".PP\n.EX\n";
    for (const std::string& example : command.examples) page += roff(example);
    page += ".EE\n";
  }
  page += ".SH EXIT STATUS\n";
  for (const auto& [code, meaning] : exit_meanings)
    page += fmt::format(".TP\n.B {}\n{}", static_cast<int>(code), roff(meaning));
  return page +
         ".SH FILES\nUnder the prefix of the installation:\n.TP\n.I share/cotenant/docs\nThe manual.\n"
         ".TP\n.I share/cotenant/configs\nExample scenarios, GPU profiles and JSON Schemas.\n";
}

std::string markdown_cell(std::string_view text) {
  std::string result;
  for (const char character : text) result += character == '|' ? "\\|" : std::string(1, character);
  return result;
}

std::string markdown_options(const std::vector<Option>& options) {
  std::string text = "| argument | meaning |\n|---|---|\n";
  for (const Option& option : options)
    text += fmt::format("| `{}` | {} |\n", markdown_cell(typed(option)), markdown_cell(explained(option)));
  return text;
}

std::string markdown_page(const std::vector<Command>& commands) {
  std::string page =
      "# Commands\n\n`cotenant manual --markdown` writes this page from the commands' own help.\n\n| command "
      "| job |\n|---|---|\n";
  for (const Command& command : commands)
    page += fmt::format("| [`{0}`](#{0}) | {1} |\n", command.name, markdown_cell(command.summary));
  page += fmt::format(
      "\n{}\nEvery command takes `--help` and:\n\n{}\n## Exit codes\n\n| code | meaning |\n|---|---|\n",
      streams_note, markdown_options(common_options()));
  for (const auto& [code, meaning] : exit_meanings)
    page += fmt::format("| {} | {} |\n", static_cast<int>(code), meaning);
  for (const Command& command : commands) {
    page += fmt::format("\n## {}\n\n`{}`\n\n{}.\n\n{}\n```sh\n", command.name, synopsis(command),
                        command.summary, markdown_options(command.options));
    for (const std::string& example : command.examples) page += example + "\n";
    page += "```\n";
  }
  return page;
}

}  // namespace

Command manual_command() {
  const auto markdown = std::make_shared<bool>();
  return {.name = "manual",
          .summary = "Print the man page",
          .examples = {"cotenant manual | man -l -"},
          .options = {{.name = "--markdown", .help = "Print it as Markdown", .target = markdown.get()}},
          .run = [markdown] {
            report::print_output(*markdown ? markdown_page(all_commands()) : man_page(all_commands()));
            return ExitCode::ok;
          }};
}

}  // namespace cotenant::cli
