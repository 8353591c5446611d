#include <cstdio>
#include <nlohmann/json.hpp>

#include "analysis/analyser.hpp"
#include "report/page/page.hpp"
#include "report/page/page_timeline.hpp"
#include "results/document.hpp"
#include "tests/support/replay_timeline.hpp"
#include "workloads/prepare.hpp"

// The page of a run that was saved with --save-timeline: a measured report on a machine without a GPU.
int main(int argc, char** argv) try {
  using namespace cotenant;
  if (argc != 4) throw InputError("usage: recording_page SCENARIO TIMELINE PAGE");
  const Scenario scenario = workloads::load_scenario(argv[1]);
  NameTable names;
  analysis::Analyser analyser(scenario, names);
  report::PageTimeline kept(scenario, names, false);
  Tee both;
  both.add(analyser);
  both.add(kept);
  const Json result =
      results::json_of(results::document_of(analyser.summarise(replay_timeline(argv[2], names, both))));
  const Json timeline = kept.finish(result);
  report::write_page(argv[3], result, &timeline);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
