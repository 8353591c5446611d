#include "orchestrator/cli/delivery.hpp"

#include "base/atomic_file.hpp"
#include "report/console.hpp"
#include "report/page/page.hpp"

namespace cotenant::cli {

void deliver(const std::function<void()>& write_files, std::string_view text) {
  try {
    write_files();
  } catch (const std::exception&) {
    print_output(text);
    throw;
  }
  print_output(text);
}

void draft_with_page(const OutputFolder& folder, const Json& document, const Json* timeline) {
  write_page(folder.draft(page_file), document, timeline);
  write_file(folder.draft(summary_file), document_text(document));
}

void commit_with_page(const OutputFolder& folder, const Json& document, const Json* timeline) {
  draft_with_page(folder, document, timeline);
  folder.commit();
}

}  // namespace cotenant::cli
