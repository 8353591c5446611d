#include "orchestrator/cli/result_files.hpp"

#include <nlohmann/json.hpp>

#include "base/log.hpp"
#include "orchestrator/cli/delivery.hpp"
#include "report/result_json.hpp"

namespace cotenant::cli {

namespace {

OutputFolder result_folder(const std::string& folder) {
  return {folder, result_kind, {trace_file, requests_file, page_file, page_timeline_file}};
}

}  // namespace

void ResultFiles::check(const std::string& folder) {
  result_folder(folder);
}

ResultFiles::ResultFiles(const std::string& folder, const Scenario& scenario, const NameTable& names,
                         bool ask_for_blocks)
    : folder_(result_folder(folder)),
      trace_(folder_.draft(trace_file), scenario, names),
      requests_(folder_.draft(requests_file), scenario),
      page_(scenario, names, ask_for_blocks) {}

void ResultFiles::commit(const Json& document, const Origin& origin) {
  for (const std::optional<std::string>& cut : {trace_.cut(), requests_.cut()}) {
    if (cut) log::warning(*cut);
  }
  trace_.commit(origin);
  requests_.commit();
  const Json timeline = page_.finish(document);
  write_file(folder_.draft(page_timeline_file), document_text(timeline));
  commit_with_page(folder_, document, &timeline);
}

}  // namespace cotenant::cli
