#pragma once

#include <functional>
#include <optional>
#include <string>

#include "orchestrator/cli/overrides.hpp"
#include "orchestrator/cli/play/play.hpp"
#include "scenario/expectations.hpp"

// `run` and `simulate` on a folder: a line for each scenario in it.
namespace cotenant::cli {

struct FolderPlayer {
  // Asked once every file has been read. Without it each scenario's own profile is simulated.
  std::function<Platform()> real_card;
  std::function<Origin(const Scenario&, NameTable&, Sink&)> produce;
  // Empty where no scenario can have users' own programs run.
  std::function<std::optional<ProgramTracing>(const Scenario&)> tracing;
};

bool is_folder(const std::string& path);

// Nothing is played unless every file is valid.
ExitCode play_folder(const std::string& folder, const Overrides& overrides, const OutputOptions& output,
                     const FolderPlayer& player);

}  // namespace cotenant::cli
