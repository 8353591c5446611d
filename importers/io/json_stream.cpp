#include "importers/io/json_stream.hpp"

#include <fmt/core.h>
#include <rapidjson/error/en.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "base/readable.hpp"

namespace cotenant::importers {
namespace {

constexpr std::size_t read_size = 262'144;  // Stays in the processor's cache.
// A zero ends the text, and RapidJSON's SIMD loads reach past it.
constexpr std::size_t padding = 32;

}  // namespace

JsonStream::JsonStream(InputFile& file) : file_(&file) {
  refill();
}

char JsonStream::peek() {
  do {
    position_ += std::strspn(&window_[position_], " \t\r\n");
  } while (position_ == size_ && refill());
  return window_[position_];
}

bool JsonStream::take(char expected) {
  if (peek() != expected) return false;
  ++position_;
  return true;
}

void JsonStream::expect(char expected) {
  if (take(expected)) return;
  if (at_end()) refuse(rapidjson::kParseErrorDocumentEmpty);
  refuse(fmt::format("not valid JSON: expected '{}'", expected));
}

bool JsonStream::refill() {
  if (ended_) return false;
  const std::size_t kept = size_ - position_;
  if (Bytes{static_cast<std::int64_t>(kept)} >= import_limits::json_value) {
    refuse(
        fmt::format("one event or row is longer than the limit of {}", readable(import_limits::json_value)));
  }
  line();
  const std::size_t room = static_cast<std::size_t>(import_limits::json_value.count) - kept;
  // A long value is parsed anew after each read, so the reads grow fast.
  const std::size_t wanted = std::max(read_size, std::min(15 * kept, room));
  window_.resize(std::max(window_.size(), kept + wanted + padding));
  std::memmove(window_.data(), &window_[position_], kept);
  window_offset_ += static_cast<std::int64_t>(position_);
  position_ = counted_to_ = 0;
  size_ = kept + file_->read({&window_[kept], wanted});
  window_[size_] = 0;
  scratch_.assign(window_.data(), window_.data() + size_ + padding);
  ended_ = size_ < kept + wanted;
  return true;
}

int JsonStream::line() {
  if (!counts_lines_) return 0;
  line_ += std::count(&window_[counted_to_], &window_[position_], '\n');
  counted_to_ = position_;
  return static_cast<int>(std::min<std::int64_t>(line_, std::numeric_limits<int>::max()));
}

void JsonStream::refuse(const std::string& problem) {
  if (counts_lines_) file_->refuse(problem, line());
  file_->refuse(
      fmt::format("at byte {}: {}", window_offset_ + static_cast<std::int64_t>(position_), problem));
}

void JsonStream::refuse(rapidjson::ParseErrorCode code, std::string_view known_damage) {
  if (code == rapidjson::kParseErrorTermination) {
    refuse(fmt::format("the JSON is nested deeper than the limit of {}", import_limits::json_nesting));
  }
  const std::string_view rest(&window_[position_], size_ - position_);
  if (ended_ && rest.size() < longest_token && rest.find_first_of("]}") == std::string_view::npos) {
    refuse("the file is truncated: its JSON ends too early; copy or export it again");
  }
  refuse(fmt::format("not valid JSON: {}{}{}", rapidjson::GetParseError_En(code),
                     known_damage.empty() ? "" : " ", known_damage));
}

}  // namespace cotenant::importers
