#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "orchestrator/cli/command.hpp"
#include "orchestrator/cli/formats.hpp"
#include "report/text/console.hpp"
#include "scenario/yaml/json_schema.hpp"
#include "scenario/yaml/reference.hpp"

namespace cotenant::cli {
namespace {

struct SchemaArguments {
  std::string format = formats().front().name;
  bool markdown = false;
};

std::string reference_page(const Format& format) {
  std::map<std::string, std::string> elsewhere{{"gpu", "gpu-profiles.md#naming-a-gpu"}};
  if (format.name == "fleet") {
    for (const std::string shared :
         {"arrivals", "slo", "stream", "step", "workload", "batching", "llm", "tokens"})
      elsewhere[shared] = "scenario-keys.md#" + shared;
  }
  return fmt::format(
             "# The keys of a {0}\n\n`cotenant schema {0} --markdown` writes this page from the tables that "
             "read the "
             "file.\n[{1}]({1}) explains what they mean.\n",
             format.name, format.guide) +
         yaml::key_reference(format.shape(), elsewhere);
}

ExitCode print_schema(const SchemaArguments& arguments) {
  const Format& format = *std::ranges::find(formats(), arguments.format, &Format::name);
  report::print_output(arguments.markdown ? reference_page(format)
                                          : yaml::json_schema(format.shape(), "cotenant " + format.name));
  return ExitCode::ok;
}

}  // namespace

Command schema_command() {
  const auto arguments = std::make_shared<SchemaArguments>();
  std::vector<std::string> names;
  for (const Format& format : formats()) names.push_back(format.name);
  return {.name = "schema",
          .summary = "Print the JSON Schema of a file format, for editors",
          .examples = {"cotenant schema > scenario.schema.json", "cotenant schema profile --markdown"},
          .options = {{.name = "FORMAT",
                       .help = "The format; scenario by default",
                       .target = &arguments->format,
                       .choices = names},
                      {.name = "--markdown",
                       .help = "Print a reference of its keys instead",
                       .target = &arguments->markdown}},
          .run = [arguments] { return print_schema(*arguments); }};
}

}  // namespace cotenant::cli
