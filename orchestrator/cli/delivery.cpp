#include "orchestrator/cli/delivery.hpp"

#include "base/atomic_file.hpp"
#include "report/page/page.hpp"
#include "report/text/console.hpp"

namespace cotenant::cli {

void deliver(const std::function<void()>& write_files, std::string_view text) {
  try {
    write_files();
  } catch (const std::exception&) {
    report::print_output(text);
    throw;
  }
  report::print_output(text);
}

void draft_with_page(const report::OutputFolder& folder, const Json& document, const Json* timeline) {
  report::write_page(folder.draft(report::page_file), document, timeline);
  write_file(folder.draft(results::summary_file), results::document_text(document));
}

void commit_with_page(const report::OutputFolder& folder, const Json& document, const Json* timeline) {
  draft_with_page(folder, document, timeline);
  folder.commit();
}

}  // namespace cotenant::cli
