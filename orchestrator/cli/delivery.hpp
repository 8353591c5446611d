#pragma once

#include <functional>
#include <string_view>

#include "report/output_folder.hpp"
#include "results/json.hpp"

// How a command's result reaches its files and standard output.
namespace cotenant::cli {

// The files come first, for whoever reads them once the text is there. The text is printed even if they fail:
// a full disk must not lose the result of a long run.
void deliver(const std::function<void()>& write_files, std::string_view text);

// Writes summary.json and its page.
void draft_with_page(const report::OutputFolder& folder, const Json& document,
                     const Json* timeline = nullptr);

// The same, and commits the folder.
void commit_with_page(const report::OutputFolder& folder, const Json& document,
                      const Json* timeline = nullptr);

}  // namespace cotenant::cli
