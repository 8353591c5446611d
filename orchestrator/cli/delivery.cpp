#include "orchestrator/cli/delivery.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "report/console.hpp"
#include "report/page/page.hpp"
#include "report/stored_result.hpp"

namespace cotenant::cli {
namespace {

bool is_interrupted(const Json& document) {
  return document.contains("interrupted") && document["interrupted"] == true;
}

bool holds_finished_result(const OutputFolder& folder) {
  try {
    return !is_interrupted(read_document(folder.path()));
  } catch (const InputError&) {
    // One of a later version cannot be read, and may well be finished.
    return std::filesystem::exists(document_file(folder.path()));
  }
}

}  // namespace

void deliver(const std::function<void()>& write_files, std::string_view text) {
  try {
    write_files();
  } catch (const std::exception&) {
    print_output(text);
    throw;
  }
  print_output(text);
}

void commit_with_page(const OutputFolder& folder, const Json& document, const Json* timeline) {
  write_page(folder.draft(page_file), document, timeline);
  write_file(folder.draft(summary_file), document_text(document));
  if (!is_interrupted(document) || !holds_finished_result(folder)) return folder.commit();
  log::warning(fmt::format("the finished result stays in {}; the interrupted one is in {}",
                           folder.path().string(), folder.commit_aside().string()));
}

}  // namespace cotenant::cli
