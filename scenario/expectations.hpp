#pragma once

#include <array>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/scenario.hpp"

// The `expect:` block, after reading.
namespace cotenant {

// Why a host call that should return at once did not.
enum class BlockingCause { own_kernels, full_queue, launch_blocking, local_memory, pageable_copy, unknown };

// As expectations and results spell them, in the same order.
inline constexpr std::array blocking_cause_words{"own-kernels",  "full-queue",    "launch-blocking",
                                                 "local-memory", "pageable-copy", "unknown"};

constexpr std::string_view to_string(BlockingCause cause) {
  return blocking_cause_words.at(static_cast<std::size_t>(cause));
}

inline constexpr int most_expectations = 256;

// Both ends count. Times are in nanoseconds, shares in percent.
struct Bounds {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();

  [[nodiscard]] bool contains(double value) const { return least <= value && value <= most; }
};

// The GPU that a scenario is played on, as far as a Condition asks about it.
struct Platform {
  std::string gpu;
  Generation generation = Generation::hopper;
  int sm_count = 0;
  const GpuProfile* profile = nullptr;  // Null for a real card.
};

// `only_on`
struct Condition {
  Generation oldest = Generation::tesla;
  std::optional<Generation> newest;
  std::optional<int> sm_count;
  bool own_profile = false;
};

// One thing that is asked of a subject. The key tables describe each.
struct Check {
  enum class Of {
    verdict,
    slice,
    context_switch,
    overlap,
    status,
    requests,
    p50,
    p95,
    p99,
    cpu,
    count,
    start,
    end,
    duration,
    after,
    before,
    ends_during,
    delay,
    last_block,
    overlaps,
    apart_from,
    at_once,
    sms,
    sms_used,
    starves,
    blocked,
    waits_for,
    cause,
    queued,
  };

  Of of = Of::verdict;
  Location where;
  std::string key;
  std::string wanted;  // A word, another kernel's name, or the range or the list in words.
  Bounds range;
  std::vector<int> sms;

  [[nodiscard]] bool names_a_kernel() const;
};

// What a subject's times count from.
struct Moment {
  enum class Point { start, last_block, end };

  Point point = Point::start;
  std::string kernel;
  Location where;
};

// Its subject is the first that is given of `call`, `kernel` and `tenant`, or else the run.
struct Expectation {
  Location where;
  Condition only_on;
  std::optional<HostCall> call;
  std::string kernel;
  std::string tenant;
  std::optional<int> nth;
  std::optional<Moment> since;
  std::vector<Check> checks;
  std::string subject;  // In words: "kernel decode of api".
};

struct Expectations {
  Condition only_on;
  // The `gpu` that the file gives, whatever replaces it later.
  std::shared_ptr<const GpuProfile> own_profile;
  std::vector<Expectation> items;

  // Why an item, or every item, does not apply to the platform. Empty if it does, or if one does.
  [[nodiscard]] std::string why_skipped(const Expectation& item, const Platform& platform) const;
  [[nodiscard]] std::string why_all_skipped(const Platform& platform) const;
};

// Throws an InputError for a tenant or a kernel that the scenario does not have. The kernels of a trace are
// known only once it has been imported, and those of a `command` never.
void check_expected_names(const Scenario& scenario);

}  // namespace cotenant
