#pragma once

#include <cstdint>
#include <span>

namespace cotenant::importers {

// A stretch of a sequence in which each token equals the one a period before it.
struct Repetition {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t period = 0;  // 0: nothing repeats.

  [[nodiscard]] std::size_t length() const { return end - begin; }
};

// The longest stretch of two periods or more that reaches into the last quarter: a program starts up, then
// settles. Linear time.
Repetition steady_repetition(std::span<const std::uint64_t> tokens);

// How many tokens the sequence ends with that it also begins with, short of all. Linear time.
std::size_t overlap_of_ends(std::span<const std::uint64_t> tokens);

}  // namespace cotenant::importers
