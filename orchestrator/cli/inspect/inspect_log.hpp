#pragma once

#include <optional>
#include <string>
#include <vector>

#include "importers/io/input_file.hpp"
#include "orchestrator/cli/command.hpp"

// `inspect`, for a request log.
namespace cotenant::cli {

struct LogArguments {
  std::optional<std::string> column, unit, rows, values, resolution, from, to, speed_up;
  bool operator==(const LogArguments&) const = default;
};

void add_log_options(std::vector<Option>& options, LogArguments& arguments);

// For a file that is a profiler trace.
void refuse_log_options(const LogArguments& arguments, const std::string& file);

void inspect_log(importers::InputFile& file, const LogArguments& arguments, bool as_json);

}  // namespace cotenant::cli
