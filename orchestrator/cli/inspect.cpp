#include <fmt/core.h>

#include <memory>

#include "base/log.hpp"
#include "base/readable.hpp"
#include "importers/file_format.hpp"
#include "importers/read_trace.hpp"
#include "orchestrator/cli/commands.hpp"
#include "orchestrator/cli/inspect_output.hpp"
#include "report/console.hpp"
#include "scenario/keys/arrivals_keys.hpp"
#include "scenario/keys/trace_keys.hpp"
#include "scenario/yaml/quantities.hpp"

namespace cotenant::cli {
namespace {

using Text = std::optional<std::string>;

struct Arguments {
  std::string file;
  bool json = false;
  Text device, split, range, solo_latency;
  Text column, unit, from, to, speed_up;
};

// An option takes what its key takes in a scenario.
template <typename Value>
std::optional<Value> read(const char* option, const Text& text, const yaml::Type<Value>& type) {
  if (!text) return std::nullopt;
  return type.read(yaml::Value::from_argument(*text, option));
}

TraceSource trace_source(const Arguments& arguments) {
  using enum TraceSource::Split;
  if (arguments.column || arguments.unit || arguments.from || arguments.to || arguments.speed_up) {
    throw InputError(
        {.file = arguments.file},
        "is a profiler trace; --column, --unit, --from, --to and --speed-up are for request logs");
  }
  TraceSource source{.file = arguments.file,
                     .solo_latency = read("--solo-latency", arguments.solo_latency, keys::solo_latency()),
                     .device = read("--device", arguments.device, keys::traced_device()),
                     .split = read("--split", arguments.split, keys::trace_split()).value_or(automatic),
                     .range = arguments.range.value_or("")};
  if (arguments.range && source.split != automatic && source.split != nvtx) {
    throw InputError("--range applies only to --split nvtx");
  }
  return source;
}

LogSource log_source(const Arguments& arguments) {
  if (arguments.device || arguments.split || arguments.range || arguments.solo_latency) {
    throw InputError({.file = arguments.file},
                     "is not a profiler trace, which --device, --split, --range and --solo-latency are for");
  }
  return {.file = arguments.file,
          .column = arguments.column.value_or(""),
          .unit = read("--unit", arguments.unit, yaml::time_unit()),
          .from = read("--from", arguments.from, keys::log_from()),
          .to = read("--to", arguments.to, keys::log_to()),
          .speed_up = read("--speed-up", arguments.speed_up, keys::log_speed_up()).value_or(1)};
}

InspectedTrace inspect_trace(InputFile& file, const TraceSource& source) {
  const Trace trace = read_trace(file);
  InspectedTrace inspected{source, trace.format, device_facts_of(trace), build_workload(trace, source)};
  const RequestFacts& request = inspected.imported.facts.request;
  inspected.use = gpu_use_of(request, source.solo_latency);
  if (inspected.use.latency < request.gpu) {
    inspected.imported.warnings.push_back(fmt::format(
        "the solo latency of {} is less than the {} that the GPU works on a request; check the split, "
        "the batch size and the GPU",
        readable(inspected.use.latency), readable(request.gpu)));
  }
  return inspected;
}

InspectedLog inspect_log(InputFile& file, const LogSource& source) {
  InspectedLog inspected{source, read_request_log(file, source)};
  const std::vector<Duration>& all = inspected.log.offsets;
  inspected.facts = replays_unchanged(source) ? facts_of(all) : facts_of(replayed_part(all, source));
  return inspected;
}

ExitCode inspect(const Arguments& arguments) {
  const auto show = [&](const auto& inspected, const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) log::warning(warning);
    print_output(arguments.json ? json_of(inspected) : text_of(inspected));
  };
  InputFile file(arguments.file);
  if (is_log(format_of(file))) {
    const InspectedLog inspected = inspect_log(file, log_source(arguments));
    show(inspected, inspected.log.warnings);
  } else {
    const InspectedTrace inspected = inspect_trace(file, trace_source(arguments));
    show(inspected, inspected.imported.warnings);
  }
  return ExitCode::ok;
}

}  // namespace

Command inspect_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {
      .name = "inspect",
      .summary = "Say what is in a profiler trace or a request log",
      .examples = {"cotenant inspect step.json.gz --solo-latency 22.2ms",
                   "cotenant inspect report.sqlite --device 1 --range infer",
                   "cotenant inspect requests.csv --from 10min --to 15min --json"},
      .options =
          {{"FILE", "", "A PyTorch or Nsight Systems trace, a recording, or a request log", &arguments->file,
            true},
           {"--json", "", "Print one JSON document", &arguments->json},
           {"--device", "N", "Trace: which of its GPUs; by default the busiest", &arguments->device},
           {.name = "--split",
            .value = "HOW",
            .help = "Trace: what divides it into requests",
            .target = &arguments->split,
            .choices = keys::trace_split().shape.choices},
           {"--range", "NAME", "Trace: the NVTX range or annotation that marks a request", &arguments->range},
           {"--solo-latency", "TIME", "Trace: the median latency of a request alone, without a profiler",
            &arguments->solo_latency},
           {"--column", "NAME", "Log: its column of times; by default timestamp", &arguments->column},
           {"--unit", "UNIT", "Log: what the number 1 means in that column, such as ms", &arguments->unit},
           {"--from", "TIME", "Log: begin this far into it", &arguments->from},
           {"--to", "TIME", "Log: end this far into it", &arguments->to},
           {"--speed-up", "FACTOR", "Log: take it this many times as fast", &arguments->speed_up}},
      .run = [arguments] { return inspect(*arguments); }};
}

}  // namespace cotenant::cli
