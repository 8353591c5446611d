#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/cli/command.hpp"
#include "report/output_folder.hpp"
#include "results/json.hpp"

// What `size` and `plan` share: their threads, and where their result goes.
namespace cotenant::cli {

struct SearchOptions {
  bool json = false;
  std::optional<std::string> out;
  std::optional<int> threads;
};

// Appends --json, --out and --threads.
void add_options(std::vector<Option>& options, SearchOptions& search);

// The value of a numeric option, or `standard` without one. An InputError outside the bounds.
int bounded(std::string_view option, std::optional<int> value, int standard, int most);

int threads_of(const SearchOptions& options);

class SearchOutput {
 public:
  // Checks the --out folder, before any work is done. Interrupts are caught from here on.
  SearchOutput(const SearchOptions& options, std::string_view kind);

  // Logs the document's warnings, prints it or the text, and writes the folder.
  void deliver(const Json& document, const std::string& text) const;

 private:
  bool json_;
  std::optional<report::OutputFolder> folder_;
};

}  // namespace cotenant::cli
