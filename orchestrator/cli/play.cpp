#include "orchestrator/cli/play.hpp"

#include <nlohmann/json.hpp>

#include <memory>
#include "analysis/analyser.hpp"
#include "analysis/expectation_watch.hpp"
#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "base/progress.hpp"
#include "orchestrator/cli/delivery.hpp"
#include "orchestrator/cli/result_files.hpp"
#include "planning/what_if.hpp"
#include "report/result_json.hpp"
#include "report/terminal.hpp"

namespace cotenant::cli {
namespace {

// Null without --out.
std::unique_ptr<ResultFiles> files_for(const Scenario& scenario, const OutputOptions& output,
                                       const NameTable& names) {
  if (!output.out) return nullptr;
  auto files = std::make_unique<ResultFiles>(*output.out, scenario, names, output.ask_for_blocks);
  if (output.trace_blocks) files->trace_blocks();
  return files;
}

Summary play_into(const Scenario& scenario, const Producer& produce, NameTable& names, ResultFiles* files) {
  Progress progress(scenario.name);
  Analyser::Listeners listeners{
      .settled = [&](Instant time) { progress.update(ratio(time - run_start, scenario.duration)); }};
  if (files != nullptr) listeners.request = [&](const BlamedRequest& request) { files->add(request); };
  Analyser analyser(scenario, names, listeners);
  ExpectationWatch expectations(scenario, names);

  Tee sinks;
  sinks.add(analyser);
  if (scenario.expect) sinks.add(expectations);
  if (files != nullptr) files->listen_to(sinks);

  // A Tee costs as much as the analysis, so a lone analyser goes without.
  const Origin origin =
      files != nullptr || scenario.expect ? produce(names, sinks) : produce(names, analyser);
  Summary summary = analyser.summarise(origin);
  summary.expectations = expectations.outcomes(summary);
  return summary;
}

}  // namespace

void add_options(std::vector<Option>& options, OutputOptions& output) {
  options.push_back({"--json", "", "Print the result as one JSON document", &output.json});
  options.push_back(
      {"--out", "DIR",
       "Also write the result, its HTML page, a trace for Perfetto and each request to this folder",
       &output.out});
  options.push_back(
      {"--trace-blocks", "", "With --out: show each block on its SM in trace.json", &output.trace_blocks});
  options.push_back({"--no-what-if", "",
                     "Skip the simulations of each tenant alone and of changes that meet a missed SLO",
                     &output.no_what_if});
}

Summary play(const Scenario& scenario, const OutputOptions& output, const Producer& produce) {
  NameTable names;
  const std::unique_ptr<ResultFiles> files = files_for(scenario, output, names);
  Summary summary = play_into(scenario, produce, names, files.get());
  if (!files) return summary;
  if (!output.no_what_if) add_what_if(scenario, summary);
  files->commit(result_json(summary), summary.origin);
  return summary;
}

ExitCode play_and_report(const Scenario& scenario, const OutputOptions& output, const Producer& produce) {
  if (output.trace_blocks && !output.out)
    throw InputError("--trace-blocks adds to the trace that --out writes; give --out DIR too");
  catch_interrupts();

  NameTable names;
  const std::unique_ptr<ResultFiles> files = files_for(scenario, output, names);
  Summary summary = play_into(scenario, produce, names, files.get());
  if (!output.no_what_if) add_what_if(scenario, summary);

  for (const std::string& warning : summary.warnings) log::warning(warning);
  for (const Failure& failure : summary.origin.failures) {
    // The text for people names them itself.
    if (output.json) log::warning(summary.replicas[failure.replica].label + ": " + failure.cause);
  }
  const Json document = result_json(summary);
  const auto write_files = [&] {
    if (files) files->commit(document, summary.origin);
  };
  deliver(write_files,
          output.json ? document_text(document) : result_text(summary, Palette::of_standard_output()));
  return exit_code_of(summary);
}

}  // namespace cotenant::cli
