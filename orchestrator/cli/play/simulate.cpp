#include "sim/simulate.hpp"

#include <memory>

#include "base/interrupt.hpp"
#include "orchestrator/cli/command.hpp"
#include "orchestrator/cli/overrides.hpp"
#include "orchestrator/cli/play/play.hpp"
#include "orchestrator/cli/play/play_folder.hpp"
#include "report/page/few_blocks.hpp"

namespace cotenant::cli {
namespace {

struct SimulateArguments {
  std::string file;
  Overrides overrides;
  OutputOptions output;
};

ExitCode simulate(const SimulateArguments& arguments) {
  const auto produce = [](const Scenario& scenario, NameTable& names, Sink& sink) {
    return sim::simulate(scenario, names, sink, {.stop = &interrupt_flag()});
  };
  if (is_folder(arguments.file))
    return play_folder(arguments.file, arguments.overrides, arguments.output, {.produce = produce});
  const Scenario scenario = load_scenario(arguments.file, arguments.overrides);
  OutputOptions output = arguments.output;
  output.ask_for_blocks = report::has_few_blocks(scenario);
  return play_and_report(scenario, output,
                         [&](NameTable& names, Sink& sink) { return produce(scenario, names, sink); });
}

}  // namespace

Command simulate_command() {
  const auto arguments = std::make_shared<SimulateArguments>();
  Command command{
      .name = "simulate",
      .summary = "Predict what a scenario does on its GPU, in one process and without a GPU",
      .examples = {"cotenant simulate scenario.yaml",
                   "cotenant simulate scenario.yaml --sharing mps --out mps",
                   "cotenant simulate scenario.yaml --gpu l4 --duration 10min --json"},
      .options = {{"SCENARIO", "", "The scenario file, or a folder of them", &arguments->file, true}},
      .run = [arguments] { return simulate(*arguments); }};
  add_options(command.options, arguments->output);
  add_options(command.options, arguments->overrides);
  return command;
}

}  // namespace cotenant::cli
