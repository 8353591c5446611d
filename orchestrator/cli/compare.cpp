#include <memory>
#include <nlohmann/json.hpp>

#include "base/log.hpp"
#include "orchestrator/cli/commands.hpp"
#include "orchestrator/cli/delivery.hpp"
#include "report/comparison.hpp"
#include "report/stored_result.hpp"

namespace cotenant::cli {
namespace {

struct CompareArguments {
  std::string a;
  std::string b;
  bool json = false;
  std::optional<std::string> out;
};

ComparedResult read_result(const std::string& path) {
  return compared_result(read_document(path), path, document_file(path));
}

ExitCode compare_results(const CompareArguments& arguments) {
  ComparedResult a = read_result(arguments.a);
  const Comparison comparison = compare(std::move(a), read_result(arguments.b));
  const Json document = comparison_json(comparison);
  std::optional<OutputFolder> folder;
  if (arguments.out) folder.emplace(*arguments.out, comparison_kind, std::vector{page_file});
  for (const std::string& warning : comparison.warnings) log::warning(warning);
  const auto write_files = [&] {
    if (folder) commit_with_page(*folder, document);
  };
  deliver(write_files, arguments.json ? document_text(document)
                                      : comparison_text(comparison, Palette::of_standard_output()));
  return ExitCode::ok;
}

}  // namespace

Command compare_command() {
  const auto arguments = std::make_shared<CompareArguments>();
  return {.name = "compare",
          .summary = "Set two results side by side, with their differences",
          .examples = {"cotenant compare measured simulated",
                       "cotenant compare time-slicing/summary.json mps/summary.json --json"},
          .options = {{"A", "", "A folder written by --out, or its summary.json", &arguments->a, true},
                      {"B", "", "Another; differences are B - A", &arguments->b, true},
                      {"--json", "", "Print the comparison as one JSON document", &arguments->json},
                      {"--out", "DIR", "Also write the comparison to this folder", &arguments->out}},
          .run = [arguments] { return compare_results(*arguments); }};
}

}  // namespace cotenant::cli
