#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

// What the injected library and cotenant say to each other, over one stream socket for each CUDA process.
namespace cotenant::recorder {

inline constexpr const char* socket_variable = "COTENANT_CAPTURE";
inline constexpr std::int64_t wire_version = 2;

// One byte from cotenant. The first is awaited before CUDA starts. Closing the socket is the same as
// `finish`.
enum class Order : char {
  stand_by = 's',  // Name the device, and finish. As the first order, it keeps CUPTI out of the process.
  watch_memory = 'm',
  trace_launches = 'l',  // And what they launch.
  trace_all = 'a',       // Also waits and events, from which a workload is built.
  finish = 'f',
};

enum class MpsUse : std::int64_t { unknown, outside, client };

struct Event {
  enum class Kind : std::uint32_t {
    hello,     // `amount` is the wire's version, the text CUPTI's path, if it is loaded.
    failure,   // The text says why there is no tracing.
    name,      // The text is the next name; they count from 1.
    progress,  // No later kernel began before `end`. `amount` records were lost since the last one.
    goodbye,
    device,  // Called `name`. `amount` is the process's MpsUse.
    stream,  // `amount` is its priority.
    memory,  // `amount` bytes were allocated, or freed if it is negative.
    kernel,
    copy,
    memset,
    call,
    event_record,  // The call `correlation` recorded `cuda_event` in `stream`.
    wait,   // The call `correlation` waited for `stream` or `cuda_event`, or made one wait for the other.
    stall,  // The host was held up by tracing, or by the loading of code.
  };
  static constexpr std::uint32_t none = 0xffffffff;

  Kind kind = Kind::goodbye;
  std::uint32_t text_size = 0;  // That many bytes follow.
  std::int64_t begin = 0;       // Nanoseconds of CLOCK_MONOTONIC.
  std::int64_t end = 0;
  std::int64_t amount = 0;  // Bytes, unless said otherwise; for a kernel, the shared memory of a block.
  std::uint32_t name = 0;
  std::uint32_t device = 0;
  std::uint32_t stream = none;
  std::uint32_t correlation = 0;
  std::uint32_t cuda_event = none;
  std::uint32_t thread = 0;
  std::int32_t process = 0;  // Filled in by the receiver.
  std::int32_t registers = 0;
  std::array<std::int32_t, 3> grid{};
  std::array<std::int32_t, 3> block{};
};

static_assert(std::is_trivially_copyable_v<Event> && sizeof(Event) == 88);

}  // namespace cotenant::recorder
