#include <fmt/core.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "base/log.hpp"
#include "base/printable.hpp"
#include "orchestrator/cli/command.hpp"
#include "orchestrator/cli/formats.hpp"
#include "report/text/console.hpp"
#include "results/json.hpp"

namespace cotenant::cli {
namespace {

struct CheckArguments {
  std::string file;
  bool json = false;
};

const Format& format_of_document(const yaml::Value& document) {
  for (const Format& format : formats()) {
    for (const std::string& mark : format.marks) {
      if (document.find(mark)) return format;
    }
  }
  return formats().front();
}

ExitCode check_file(const CheckArguments& arguments) {
  Json result = results::new_document("check");
  result.update({{"file", arguments.file},
                 {"format", nullptr},
                 {"valid", false},
                 {"error", nullptr},
                 {"warnings", Json::array()}});
  try {
    const yaml::Value document = yaml::Value::from_file(arguments.file);
    const Format& format = format_of_document(document);
    result["format"] = format.name;
    const Findings findings = format.check(document);
    for (const std::string& warning : findings.warnings) log::warning(warning);
    result.update({{"valid", true}, {"warnings", findings.warnings}});
    report::print_output(arguments.json ? results::document_text(result)
                                        : printable(fmt::format("{} is a valid {}: {}", arguments.file,
                                                                format.name, findings.summary)) +
                                              "\n");
    return ExitCode::ok;
  } catch (const InputError& error) {
    result["error"] = error.what();
    if (arguments.json) report::print_output(results::document_text(result));
    throw;
  }
}

}  // namespace

Command check_command() {
  const auto arguments = std::make_shared<CheckArguments>();
  return {.name = "check",
          .summary = "Say whether a file is valid, with the files that it names. Runs nothing",
          .examples = {"cotenant check scenario.yaml", "cotenant check my-gpu.yaml --json"},
          .options = {{.name = "FILE",
                       .help = "A scenario, a GPU profile or a fleet",
                       .target = &arguments->file,
                       .required = true},
                      {.name = "--json", .help = "Print the answer as JSON", .target = &arguments->json}},
          .run = [arguments] { return check_file(*arguments); }};
}

}  // namespace cotenant::cli
