#include "orchestrator/cli/play/run_options.hpp"

#include "scenario/yaml/quantities.hpp"

namespace cotenant::cli {
namespace {

void set_timeout(Duration& timeout, const char* option, const std::optional<std::string>& text) {
  if (text) timeout = yaml::duration(100ms, 24h).read(yaml::Value::from_text(*text, option));
}

}  // namespace

void add_options(std::vector<Option>& options, RunArguments& arguments) {
  options.push_back(
      {.name = "--device",
       .value = "DEVICE",
       .help = "cuda:N, cuda:GPU-UUID, virtual, or auto (the default): cuda:0, and virtual only on a "
               "machine with no NVIDIA device",
       .target = &arguments.device});
  options.push_back({.name = "--start-timeout",
                     .value = "TIME",
                     .help = "Give up a worker that is not ready after this long (default: 2min)",
                     .target = &arguments.start_timeout});
  options.push_back({.name = "--hang-timeout",
                     .value = "TIME",
                     .help = "Give up a worker that shows no sign of life for this long (default: 10s)",
                     .target = &arguments.hang_timeout});
}

RunOptions run_options_from(const RunArguments& arguments) {
  RunOptions options{.device = parse_device(arguments.device)};
  set_timeout(options.start_timeout, "--start-timeout", arguments.start_timeout);
  set_timeout(options.hang_timeout, "--hang-timeout", arguments.hang_timeout);
  return options;
}

}  // namespace cotenant::cli
