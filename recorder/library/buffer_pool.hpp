#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

namespace cotenant::recorder {

// The buffers that CUPTI fills. It asks for them on the program's threads, so they are kept ready, and
// zeroed.
class BufferPool {
 public:
  static constexpr std::size_t buffer_size = 1 << 20;

  BufferPool();

  std::uint8_t* lend(std::uint64_t now);
  void take_back(std::uint8_t* buffer);
  // When the oldest that is still out was lent, or `now`.
  [[nodiscard]] std::uint64_t oldest_loan(std::uint64_t now) const;

 private:
  mutable std::mutex mutex_;  // Nothing slow happens under it.
  std::vector<std::uint8_t*> spare_;
  std::map<std::uint8_t*, std::uint64_t> lent_since_;
};

}  // namespace cotenant::recorder
