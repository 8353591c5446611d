#pragma once

#include <string>
#include <vector>

#include "orchestrator/cli/command.hpp"

// How options are typed, for completion and the manual.
namespace cotenant::cli {

bool is_positional(const Option& option);
bool is_flag(const Option& option);

// "-q,--quiet" has two.
std::vector<std::string> spellings_of(const Option& option);

// Those that every command takes. Without targets they serve for describing.
std::vector<Option> common_options(bool* quiet = nullptr, bool* verbose = nullptr);
std::vector<Option> with_common_options(const Command& command);

}  // namespace cotenant::cli
