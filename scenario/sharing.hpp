#pragma once

#include <array>
#include <string_view>

namespace cotenant {

// What a tenant is shielded from. Each includes the one before it.
enum class Isolation { none, faults, memory };

// In the order of `sharing_modes`.
enum class Sharing { time_slicing, kernel_exclusive, mps, mig, one_process };

// A way to share a GPU. Code asks for these properties, and names a mode only to choose it.
struct SharingMode {
  std::string_view name;  // As a scenario spells it.
  Isolation isolation = Isolation::none;
  // The contexts get the whole card, one after another.
  bool takes_turns = false;
  // A context is never switched out in the middle of a kernel, even on a card that could.
  bool finishes_kernels = false;
  // Kernels of different replicas overlap, and the GPU never switches between them.
  bool shares_sms = false;
  // All replicas live in one process, with one context and no NULL streams.
  bool shares_process = false;
  // Replicas are clients of the MPS server, which limits their number and their threads.
  bool has_server = false;
  // The card is cut into MIG instances, each with SMs and memory of its own.
  bool partitions = false;
};

inline constexpr std::array sharing_modes{
    SharingMode{.name = "time-slicing", .isolation = Isolation::faults, .takes_turns = true},
    SharingMode{.name = "kernel-exclusive",
                .isolation = Isolation::faults,
                .takes_turns = true,
                .finishes_kernels = true},
    SharingMode{.name = "mps", .shares_sms = true, .has_server = true},
    SharingMode{.name = "mig", .isolation = Isolation::memory, .partitions = true},
    SharingMode{.name = "one-process", .shares_sms = true, .shares_process = true},
};

inline constexpr auto last_sharing = static_cast<Sharing>(sharing_modes.size() - 1);

constexpr const SharingMode& mode_of(Sharing sharing) {
  return sharing_modes.at(static_cast<std::size_t>(sharing));
}

constexpr std::string_view to_string(Sharing sharing) {
  return mode_of(sharing).name;
}

// The driver's settings, as `nvidia-smi compute-policy --set-timeslice` numbers them.
enum class TimeSlice { standard, short_slice, medium_slice, long_slice };

constexpr std::string_view to_string(TimeSlice setting) {
  return std::array{"default", "short", "medium", "long"}.at(static_cast<std::size_t>(setting));
}

}  // namespace cotenant
