#include <fmt/core.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "base/log.hpp"
#include "base/printable.hpp"
#include "orchestrator/cli/command.hpp"
#include "orchestrator/cli/delivery.hpp"
#include "report/text/terminal.hpp"

namespace cotenant::cli {
namespace {

struct CompareArguments {
  std::string a;
  std::string b;
  bool json = false;
  std::optional<std::string> out;
};

results::ResultDocument read_result(const std::string& path) {
  const Json json = results::read_document(path);
  if (json.at("kind") != results::ResultDocument::kind) {
    throw InputError({.file = results::document_file(path), .key = "kind"},
                     fmt::format("is `{}`, but only results of `run` and `simulate` can be compared",
                                 shortened(json.at("kind").get<std::string>(), 40)));
  }
  return std::get<results::ResultDocument>(results::document_in(json, results::document_file(path)));
}

ExitCode compare_results(const CompareArguments& arguments) {
  const results::ResultDocument a = read_result(arguments.a);
  const auto comparison = results::compare(a, read_result(arguments.b), {arguments.a, arguments.b});
  const Json document = results::json_of(comparison);
  std::optional<report::OutputFolder> folder;
  if (arguments.out)
    folder.emplace(*arguments.out, results::ComparisonDocument::kind, std::vector{report::page_file});
  for (const std::string& warning : comparison.warnings) log::warning(warning);
  const auto write_files = [&] {
    if (folder) commit_with_page(*folder, document);
  };
  deliver(write_files, arguments.json
                           ? results::document_text(document)
                           : report::comparison_text(comparison, report::Palette::of_standard_output()));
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
