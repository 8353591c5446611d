#pragma once

#include <array>
#include <string_view>

namespace cotenant {

// Why a host call that should return at once did not.
enum class BlockingCause { own_kernels, full_queue, launch_blocking, local_memory, pageable_copy, unknown };

// As expectations and results spell them, in the same order.
inline constexpr std::array blocking_cause_words{"own-kernels",  "full-queue",    "launch-blocking",
                                                 "local-memory", "pageable-copy", "unknown"};

constexpr std::string_view to_string(BlockingCause cause) {
  return blocking_cause_words.at(static_cast<std::size_t>(cause));
}

}  // namespace cotenant
