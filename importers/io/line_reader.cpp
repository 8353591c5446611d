#include "importers/io/line_reader.hpp"

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "base/readable.hpp"
#include "importers/io/limits.hpp"

namespace cotenant::importers {

bool LineReader::next() {
  std::size_t end = find_end();
  // The two halves of a CRLF may come in different reads.
  if (after_carriage_return_ && end == position_ && buffer_[end] == '\n') {
    ++position_;
    end = find_end();
  }
  is_whole_ = end < buffer_.size();
  if (!is_whole_ && end == position_) return false;
  if (number_ == std::numeric_limits<int>::max() - 1) file_->refuse("has too many lines");
  text_ = std::string_view(buffer_).substr(position_, end - position_);
  after_carriage_return_ = buffer_[end] == '\r';
  position_ = end + (is_whole_ ? 1 : 0);
  ++number_;
  return true;
}

std::size_t LineReader::find_end() {
  std::size_t end = position_;
  while (true) {
    while (end < buffer_.size() && buffer_[end] != '\n' && buffer_[end] != '\r') ++end;
    if (end < buffer_.size() || ended_) return end;
    end -= position_;
    refill();
  }
}

void LineReader::refill() {
  constexpr std::size_t chunk = 262'144;
  buffer_.erase(0, std::exchange(position_, 0));
  const std::size_t kept = buffer_.size();
  check_row_length(*file_, kept, number_ + 1);
  buffer_.resize(kept + chunk);
  buffer_.resize(kept + file_->read({&buffer_[kept], chunk}));
  ended_ = buffer_.size() < kept + chunk;
}

void check_row_length(const InputFile& file, std::size_t length, int line) {
  if (std::cmp_less_equal(length, import_limits::row.count)) return;
  file.refuse(fmt::format("the row is longer than the limit of {}; is a closing quote missing?",
                          readable(import_limits::row)),
              line);
}

}  // namespace cotenant::importers
