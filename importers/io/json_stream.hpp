#pragma once

#ifdef __SSE2__
#define RAPIDJSON_SSE2
#endif
#include <rapidjson/reader.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "importers/io/input_file.hpp"
#include "importers/io/limits.hpp"

namespace cotenant::importers {

// Hands a JSON file to RapidJSON one value at a time. RapidJSON uses SIMD only on text that lies in memory,
// and a trace may be larger than the memory, so a window moves over the file.
class JsonStream {
 public:
  explicit JsonStream(InputFile& file);

  // The next character that is not white space; 0 at the end.
  char peek();
  bool take(char expected);
  void expect(char expected);
  [[nodiscard]] bool at_end() { return peek() == 0 && position_ == size_; }

  // A value that the window cuts is parsed again, so each attempt begins with `handler.reset()`.
  template <class Handler>
  void parse(Handler& handler) {
    constexpr unsigned flags =
        rapidjson::kParseInsituFlag | rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseNanAndInfFlag;
    std::size_t used = 0;
    rapidjson::ParseResult result;
    do {
      handler.reset();
      rapidjson::InsituStringStream text(&scratch_[position_]);
      result = reader_.Parse<flags>(text, handler);
      used = result.IsError() ? result.Offset() : text.Tell();
    } while (position_ + used + longest_token > size_ && refill());
    position_ += used;
    if (result.IsError()) refuse(result.Code(), handler.known_damage());
  }

  // From now on messages name the line, which costs a pass over the text.
  void count_lines() { counts_lines_ = true; }
  int line();
  [[noreturn]] void refuse(const std::string& problem);

 private:
  // An error is reported at the start of its token. The longest is an escaped surrogate pair.
  static constexpr std::size_t longest_token = 12;

  bool refill();
  [[noreturn]] void refuse(rapidjson::ParseErrorCode code, std::string_view known_damage = {});

  InputFile* file_;
  rapidjson::Reader reader_;
  std::vector<char> window_;
  // Parsing in place is faster, but spoils the text, which a second attempt needs.
  std::vector<char> scratch_;
  std::size_t position_ = 0;
  std::size_t size_ = 0;
  std::int64_t window_offset_ = 0;
  bool ended_ = false;
  bool counts_lines_ = false;
  std::size_t counted_to_ = 0;
  std::int64_t line_ = 1;
};

// A RapidJSON handler that tracks and limits the depth. `Derived` may hide `key`, `text` and `number`, which
// are called with `depth` 1 for the members of the outermost object.
template <class Derived>
class JsonHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Derived> {
 public:
  void reset() { depth = 0; }
  void key(std::string_view /*name*/) {}
  void text(std::string_view /*value*/) {}
  void number(long double /*value*/) {}
  // What is known to break the JSON of a value like the one being parsed.
  [[nodiscard]] std::string_view known_damage() const { return {}; }

  bool StartObject() { return ++depth <= import_limits::json_nesting; }
  bool StartArray() { return StartObject(); }
  bool EndObject(rapidjson::SizeType /*members*/) { return --depth >= 0; }
  bool EndArray(rapidjson::SizeType elements) { return EndObject(elements); }
  bool Key(const char* name, rapidjson::SizeType length, bool /*copy*/) {
    derived().key({name, length});
    return true;
  }
  bool String(const char* value, rapidjson::SizeType length, bool /*copy*/) {
    derived().text({value, length});
    return true;
  }
  bool Int(int value) { return pass(value); }
  bool Uint(unsigned value) { return pass(value); }
  bool Int64(std::int64_t value) { return pass(value); }
  bool Uint64(std::uint64_t value) { return pass(value); }
  bool Double(double value) { return pass(value); }

 protected:
  int depth = 0;

 private:
  JsonHandler() = default;
  friend Derived;

  Derived& derived() { return static_cast<Derived&>(*this); }
  // A long double holds epoch times to the nanosecond.
  bool pass(auto value) {
    derived().number(static_cast<long double>(value));
    return true;
  }
};

}  // namespace cotenant::importers
