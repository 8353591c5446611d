#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"

// When a replica's requests are due.
namespace cotenant {

// A request is due this long after the last one ended, or after the start.
struct ClosedLoop {
  Duration think{};
};

struct Poisson {
  double per_second = 0;
};

// The first is due at the start.
struct Periodic {
  Duration period{};
};

// `arrivals: {trace: ...}`, before the file is read.
struct LogSource {
  std::filesystem::path file;
  Location where;
  std::string column;            // Empty: the column called timestamp.
  std::optional<Duration> unit;  // What the number 1 means.
  // The window to replay, on the log's own time from its start.
  std::optional<Duration> from;
  std::optional<Duration> to;
  double speed_up = 1;
};

struct Replay {
  LogSource source;
  // Deals the log to the replicas, where each would otherwise replay all of it.
  bool spread = false;
  // By row, where it is settled beforehand which replica gets each.
  std::shared_ptr<const std::vector<int>> owners;
  // Sorted offsets from the start. Null until the log has been imported.
  std::shared_ptr<const std::vector<Duration>> offsets;
};

using Arrivals = std::variant<ClosedLoop, Poisson, Periodic, Replay>;

}  // namespace cotenant
