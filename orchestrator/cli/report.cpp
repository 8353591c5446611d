#include <fmt/core.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "base/log.hpp"
#include "base/printable.hpp"
#include "orchestrator/cli/command.hpp"
#include "report/output_folder.hpp"
#include "report/page/page.hpp"
#include "report/text/console.hpp"
#include "results/document.hpp"

namespace cotenant::cli {
namespace {

namespace fs = std::filesystem;

struct ReportArguments {
  std::string result;
  std::optional<std::string> out;
  bool no_timeline = false;
};

fs::path page_path(const fs::path& summary, const std::optional<std::string>& out) {
  if (out) return fs::path(*out).extension() == ".html" ? fs::path(*out) : fs::path(*out) / report::page_file;
  if (!fs::is_regular_file(summary))
    throw InputError("a result from a pipe needs --out, such as --out report.html");
  return summary.filename() == results::summary_file ? summary.parent_path() / report::page_file
                                                     : fs::path(summary).replace_extension(".html");
}

// Null if there is none to be had: the figures are worth a page without it.
Json timeline_beside(const fs::path& summary, const Json& result) {
  const fs::path file = summary.parent_path() / report::page_timeline_file;
  try {
    if (std::error_code missing; !fs::exists(file, missing)) throw InputError({.file = file}, "is not there");
    Json timeline = results::read_document(file);
    const results::Document document = results::document_in(timeline, file);
    const auto* packed = std::get_if<results::PackedTimelineDocument>(&document);
    if (packed != nullptr && packed->result_crc32 == report::checksum_of(result)) return timeline;
    throw InputError({.file = file}, "was not written with this result");
  } catch (const InputError& error) {
    log::warning(fmt::format("the page has no timeline: {}", error.what()));
    return {};
  }
}

ExitCode make_report(const ReportArguments& arguments) {
  const fs::path summary = results::document_file(arguments.result);
  // The page gets the stored text, with whatever a later release has added to it.
  const Json json = results::read_document(summary);
  const results::Document document = results::document_in(json, summary);
  if (std::holds_alternative<std::monostate>(document) ||
      std::holds_alternative<results::PackedTimelineDocument>(document)) {
    throw InputError(
        {.file = summary, .key = "kind"},
        fmt::format(
            "is `{}`, but only results of `run`, `simulate`, `size`, `plan` and `compare` have a page",
            shortened(json.at("kind").get<std::string>(), 40)));
  }

  const fs::path page = page_path(summary, arguments.out);
  report::require_replaceable(page, {report::page_mark}, "a page of cotenant's");
  report::make_folder(fs::absolute(page).parent_path());
  const bool with_timeline =
      std::holds_alternative<results::ResultDocument>(document) && !arguments.no_timeline;
  const Json timeline = with_timeline ? timeline_beside(summary, json) : Json();
  report::write_page(page, json, timeline.is_null() ? nullptr : &timeline);
  report::print_output(printable(page.string()) + "\n");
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
