#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/summary.hpp"
#include "orchestrator/cli/command.hpp"
#include "scenario/scenario.hpp"
#include "timeline/name_table.hpp"
#include "timeline/origin.hpp"
#include "timeline/sink.hpp"

// What `run` and `simulate` share: from a producer of records to the terminal, the files and the exit code.
namespace cotenant::cli {

struct OutputOptions {
  bool json = false;
  std::optional<std::string> out;
  bool no_what_if = false;
  // For the page. Not an option: recording each block would disturb what a real run measures.
  bool ask_for_blocks = false;
  bool trace_blocks = false;
};

// Appends --json, --out, --trace-blocks and --no-what-if.
void add_options(std::vector<Option>& options, OutputOptions& output);

// Plays the scenario into the sink. It starts after the --out folder has been checked, with interrupts being
// caught: it watches interrupt_flag().
using Producer = std::function<Origin(NameTable&, Sink&)>;

// Given where the Producer runs users' own programs, which it does untraced: see analysis/traced_part.hpp.
struct ProgramTracing {
  // Plays the second part. Empty if there is to be none.
  std::function<Origin(const Scenario&, NameTable&, Sink&)> produce;
};

// Shows progress and writes the files, but prints nothing.
analysis::Summary play(const Scenario& scenario, const OutputOptions& output, const Producer& produce,
                       const std::optional<ProgramTracing>& tracing = {});

// Shows progress, logs the warnings (the scenario's and the Origin's too) and prints the result.
ExitCode play_and_report(const Scenario& scenario, const OutputOptions& output, const Producer& produce,
                         const std::optional<ProgramTracing>& tracing = {});

}  // namespace cotenant::cli
