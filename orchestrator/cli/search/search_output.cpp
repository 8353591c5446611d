#include "orchestrator/cli/search/search_output.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "orchestrator/cli/delivery.hpp"
#include "planning/parallel.hpp"

namespace cotenant::cli {
namespace {

bool was_cut_short(const Json& document) {
  return document.contains("interrupted") && document["interrupted"] == true;
}

bool holds_finished_result(const report::OutputFolder& folder) {
  try {
    return !was_cut_short(results::read_document(folder.path()));
  } catch (const InputError&) {
    // One of a later version cannot be read, and may well be finished.
    return std::filesystem::exists(results::document_file(folder.path()));
  }
}

// An unfinished answer cannot be deployed, so it never replaces one that can.
void store(const report::OutputFolder& folder, const Json& document) {
  if (!was_cut_short(document) || !holds_finished_result(folder)) return commit_with_page(folder, document);
  draft_with_page(folder, document);
  log::warning(fmt::format("the finished result stays in {}; the interrupted one is in {}",
                           folder.path().string(), folder.commit_aside().string()));
}

}  // namespace

void add_options(std::vector<Option>& options, SearchOptions& search) {
  options.push_back({"--json", "", "Print the result as one JSON document", &search.json});
  options.push_back({"--out", "DIR",
                     "Also write the result and its HTML page to this folder, for `cotenant export`",
                     &search.out});
  options.push_back({"--threads", "N",
                     "Simulations at once; the result is the same. Default: one for each core",
                     &search.threads});
}

int bounded(std::string_view option, std::optional<int> value, int standard, int most) {
  if (value && (*value < 1 || *value > most)) {
    throw InputError(fmt::format("{}: expected a whole number from 1 to {}, found {}", option, most, *value));
  }
  return value.value_or(standard);
}

int threads_of(const SearchOptions& options) {
  constexpr int most_threads = 1024;
  return bounded("--threads", options.threads, planning::available_cores(), most_threads);
}

SearchOutput::SearchOutput(const SearchOptions& options, std::string_view kind) : json_(options.json) {
  catch_interrupts();
  if (options.out) folder_.emplace(*options.out, kind, std::vector{report::page_file});
}

void SearchOutput::deliver(const Json& document, const std::string& text) const {
  for (const Json& warning : document.at("warnings")) log::warning(warning.get<std::string>());
  const auto write_files = [&] {
    if (folder_) store(*folder_, document);
  };
  cli::deliver(write_files, json_ ? results::document_text(document) : text);
}

}  // namespace cotenant::cli
