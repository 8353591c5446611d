#include <fmt/core.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "base/log.hpp"
#include "base/printable.hpp"
#include "orchestrator/cli/commands.hpp"
#include "report/compared_result.hpp"
#include "report/console.hpp"
#include "report/output_folder.hpp"
#include "report/own_file.hpp"
#include "report/page/page.hpp"
#include "report/result_json.hpp"
#include "report/stored_result.hpp"

namespace cotenant::cli {
namespace {

namespace fs = std::filesystem;

struct ReportArguments {
  std::string result;
  std::optional<std::string> out;
  bool no_timeline = false;
};

fs::path page_path(const fs::path& summary, const std::optional<std::string>& out) {
  if (out) return fs::path(*out).extension() == ".html" ? fs::path(*out) : fs::path(*out) / page_file;
  if (!fs::is_regular_file(summary))
    throw InputError("a result from a pipe needs --out, such as --out report.html");
  return summary.filename() == summary_file ? summary.parent_path() / page_file
                                            : fs::path(summary).replace_extension(".html");
}

// Null if there is none to be had: the figures are worth a page without it.
Json timeline_beside(const fs::path& summary, const Json& result) {
  const fs::path file = summary.parent_path() / page_timeline_file;
  try {
    if (std::error_code missing; !fs::exists(file, missing)) throw InputError({.file = file}, "is not there");
    Json timeline = read_document(file);
    if (timeline["kind"] == page_timeline_kind && belongs_to(timeline, result)) return timeline;
    throw InputError({.file = file}, "was not written with this result");
  } catch (const InputError& error) {
    log::warning(fmt::format("the page has no timeline: {}", error.what()));
    return {};
  }
}

ExitCode make_report(const ReportArguments& arguments) {
  const fs::path summary = document_file(arguments.result);
  const Json document = read_document(summary);
  const auto kind = document["kind"].get<std::string>();
  if (!has_page(kind)) {
    throw InputError(
        {.file = summary, .key = "kind"},
        fmt::format(
            "is `{}`, but only results of `run`, `simulate`, `size`, `plan` and `compare` have a page",
            shortened(kind, 40)));
  }
  // Names a field that is missing or of the wrong type.
  if (kind == result_kind) compared_result(document, arguments.result, summary);

  const fs::path page = page_path(summary, arguments.out);
  require_replaceable(page, {page_mark}, "a page of cotenant's");
  make_folder(fs::absolute(page).parent_path());
  const Json timeline =
      kind == result_kind && !arguments.no_timeline ? timeline_beside(summary, document) : Json();
  write_page(page, document, timeline.is_null() ? nullptr : &timeline);
  print_output(printable(page.string()) + "\n");
  return ExitCode::ok;
}

}  // namespace

Command report_command() {
  const auto arguments = std::make_shared<ReportArguments>();
  return {
      .name = "report",
      .summary = "Make the HTML page for a result, and print its path",
      .examples = {"cotenant report result", "cotenant report sized/summary.json --out sizing.html"},
      .options = {{"RESULT", "", "A folder written by --out, or a document printed by --json",
                   &arguments->result, true},
                  {"--out", "PATH",
                   "A file ending in .html, or a folder for report.html. Default: beside the result",
                   &arguments->out},
                  {"--no-timeline", "", "Leave out the timeline, for a small page", &arguments->no_timeline}},
      .run = [arguments] { return make_report(*arguments); }};
}

}  // namespace cotenant::cli
