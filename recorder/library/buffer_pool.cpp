#include "recorder/library/buffer_pool.hpp"

#include <algorithm>
#include <cstring>

namespace cotenant::recorder {
namespace {

// Never freed: CUPTI may hold one until the program has exited.
std::uint8_t* new_buffer() {
  return new std::uint8_t[BufferPool::buffer_size]{};
}

}  // namespace

BufferPool::BufferPool() : spare_(4) {
  std::ranges::generate(spare_, new_buffer);
}

std::uint8_t* BufferPool::lend(std::uint64_t now) {
  std::unique_lock lock(mutex_);
  if (spare_.empty()) {
    lock.unlock();
    std::uint8_t* const fresh = new_buffer();
    lock.lock();
    spare_.push_back(fresh);
  }
  std::uint8_t* const buffer = spare_.back();
  spare_.pop_back();
  lent_since_[buffer] = now;
  return buffer;
}

void BufferPool::take_back(std::uint8_t* buffer) {
  std::unique_lock lock(mutex_);
  // Another profiler in the program may have lent it.
  if (lent_since_.erase(buffer) == 0) return;
  lock.unlock();
  std::memset(buffer, 0, buffer_size);
  lock.lock();
  spare_.push_back(buffer);
}

std::uint64_t BufferPool::oldest_loan(std::uint64_t now) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [buffer, since] : lent_since_) now = std::min(now, since);
  return now;
}

}  // namespace cotenant::recorder
