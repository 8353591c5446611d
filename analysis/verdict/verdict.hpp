#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/time.hpp"

namespace cotenant::analysis {

// It is unknown where the kernels of a user's own program were not seen.
enum class Execution { concurrent, time_sliced, kernel_exclusive, uncontended, unknown };

// As results spell it: "time-sliced".
std::string_view to_string(Execution execution);

// How the replicas shared the GPU over the whole timeline, and the counts that say so.
struct Verdict {
  Execution execution = Execution::uncontended;
  // Under MPS, and in one process. There are no slices, context changes or switches then.
  bool shared_context = false;
  // Medians.
  std::optional<Duration> slice;
  std::optional<Duration> context_switch;
  Duration busy{};     // Some kernel ran.
  Duration overlap{};  // Kernels of several replicas ran.
  std::int64_t context_changes = 0;
  std::int64_t mid_kernel_changes = 0;
  std::int64_t full_slices = 0;    // Those behind `slice`.
  std::int64_t waits = 0;          // Times that a replica had work while another held the GPU.
  std::int64_t interruptions = 0;  // By the driver: the same replica went on afterwards.

  bool operator==(const Verdict&) const = default;
};

}  // namespace cotenant::analysis
