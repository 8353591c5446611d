#pragma once

#include <fmt/core.h>

#include <cstdlib>

#include <fmt/compile.h>
#include "base/time.hpp"

namespace cotenant::report {

// Formats as microseconds with three decimals: exact, and several times as fast as a double.
struct Microseconds {
  explicit Microseconds(Duration duration) : nanoseconds(duration.count()) {}
  explicit Microseconds(Instant time) : Microseconds(time - run_start) {}

  Duration::rep nanoseconds;
};

}  // namespace cotenant::report

template <>
struct fmt::formatter<cotenant::report::Microseconds> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }

  template <typename Context>
  static auto format(cotenant::report::Microseconds value, Context& context) {
    const auto size = std::abs(value.nanoseconds);
    return fmt::format_to(context.out(), FMT_COMPILE("{}{}.{}{}{}"),
                          std::string_view(value.nanoseconds < 0 ? "-" : ""), size / 1000, digit(size / 100),
                          digit(size / 10), digit(size));
  }

 private:
  // Padding by a format specification costs more than the rest.
  static char digit(std::int64_t number) { return static_cast<char>('0' + number % 10); }
};
