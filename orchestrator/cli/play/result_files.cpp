#include "orchestrator/cli/play/result_files.hpp"

#include <nlohmann/json.hpp>

#include "base/log.hpp"
#include "orchestrator/cli/delivery.hpp"
#include "results/result.hpp"

namespace cotenant::cli {

namespace {

report::OutputFolder result_folder(const std::string& folder) {
  return {folder,
          results::ResultDocument::kind,
          {report::trace_file, report::requests_file, report::page_file, report::page_timeline_file}};
}

}  // namespace

void ResultFiles::check(const std::string& folder) {
  result_folder(folder);
}

ResultFiles::ResultFiles(const std::string& folder, const Scenario& scenario, const NameTable& names,
                         bool ask_for_blocks)
    : folder_(result_folder(folder)),
      trace_(folder_.draft(report::trace_file), scenario, names),
      requests_(folder_.draft(report::requests_file), scenario),
      page_(scenario, names, ask_for_blocks) {}

void ResultFiles::commit(const Json& document, const Origin& origin) {
  for (const std::optional<std::string>& cut : {trace_.cut(), requests_.cut()}) {
    if (cut) log::warning(*cut);
  }
  trace_.commit(origin);
  requests_.commit();
  const Json timeline = page_.finish(document);
  write_file(folder_.draft(report::page_timeline_file), results::document_text(timeline));
  commit_with_page(folder_, document, &timeline);
}

}  // namespace cotenant::cli
