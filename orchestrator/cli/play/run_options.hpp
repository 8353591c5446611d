#pragma once

#include "orchestrator/cli/command.hpp"
#include "orchestrator/run.hpp"

// The options of every command that starts workers.
namespace cotenant::cli {

struct RunArguments {
  std::string device = "auto";
  std::optional<std::string> start_timeout;
  std::optional<std::string> hang_timeout;
};

// Appends --device, --start-timeout and --hang-timeout.
void add_options(std::vector<Option>& options, RunArguments& arguments);

RunOptions run_options_from(const RunArguments& arguments);

}  // namespace cotenant::cli
