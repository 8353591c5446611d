#include "orchestrator/run.hpp"

#include <algorithm>
#include <exception>
#include <memory>

#include "orchestrator/cli/commands.hpp"
#include "orchestrator/cli/overrides.hpp"
#include "orchestrator/cli/play.hpp"
#include "orchestrator/cli/play_folder.hpp"
#include "orchestrator/cli/run_options.hpp"
#include "orchestrator/gpu_probe.hpp"
#include "orchestrator/timeline_file.hpp"

namespace cotenant::cli {
namespace {

struct RunCommandArguments {
  std::string scenario;
  RunArguments run;
  Overrides overrides;
  OutputOptions output;
  std::optional<std::string> timeline;
  std::string timeline_detail = "kernels";
};

// In the order of Detail.
std::vector<std::string> detail_names() {
  return {"requests", "execution", "kernels", "calls", "blocks"};
}

Detail detail_named(const std::string& name) {
  const std::vector<std::string> names = detail_names();
  return static_cast<Detail>(std::ranges::find(names, name) - names.begin());
}

ExitCode run_folder(const RunCommandArguments& arguments, const RunOptions& options) {
  if (arguments.timeline)
    throw InputError("--save-timeline keeps the records of one scenario; give one file of the folder");
  FolderPlayer player{.produce = [&](const Scenario& scenario, NameTable& names, Sink& sink) {
    return run_scenario(scenario, options, names, sink);
  }};
  if (!is_virtual(options.device)) {
    player.real_card = [&] {
      const GpuFacts gpu = identify_gpu(options.device.gpu);
      return Platform{gpu.name.text(), generation_of(gpu), gpu.sm_count};
    };
  }
  return play_folder(arguments.scenario, arguments.overrides, arguments.output, player);
}

ExitCode run_and_report(const RunCommandArguments& arguments) {
  const RunOptions options = run_options_from(arguments.run);
  if (is_folder(arguments.scenario)) return run_folder(arguments, options);
  const Scenario scenario = load_scenario(arguments.scenario, arguments.overrides);
  std::exception_ptr unsaved;
  const ExitCode code = play_and_report(scenario, arguments.output, [&](NameTable& names, Sink& sink) {
    if (!arguments.timeline) return run_scenario(scenario, options, names, sink);
    TimelineWriter writer(*arguments.timeline, detail_named(arguments.timeline_detail));
    Tee both;
    both.add(sink);
    both.add(writer);
    Origin origin = run_scenario(scenario, options, names, both);
    try {
      writer.finish(names, origin);
    } catch (const Error&) {
      // A full disk must not lose the result of a long run.
      unsaved = std::current_exception();
    }
    return origin;
  });
  if (unsaved) std::rethrow_exception(unsaved);
  return code;
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<RunCommandArguments>();
  std::vector<Option> options{{.name = "SCENARIO",
                               .help = "The scenario file, or a folder of them",
                               .target = &arguments->scenario,
                               .required = true}};
  add_options(options, arguments->run);
  add_options(options, arguments->output);
  add_options(options, arguments->overrides);
  options.push_back({.name = "--save-timeline",
                     .value = "FILE",
                     .help = "Also write every record, as JSON Lines",
                     .target = &arguments->timeline});
  options.push_back(
      {.name = "--timeline-detail",
       .value = "LEVEL",
       .help = "How much --save-timeline writes; each level includes those before it (default: kernels)",
       .target = &arguments->timeline_detail,
       .choices = detail_names()});
  return {
      .name = "run",
      .summary = "Play a scenario on this machine's GPU, with a process for each replica",
      .examples = {"cotenant run scenario.yaml", "cotenant run scenario.yaml --device cuda:1 --out result"},
      .options = options,
      .run = [arguments] { return run_and_report(*arguments); }};
}

}  // namespace cotenant::cli
