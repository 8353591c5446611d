#pragma once

#include <string>
#include <string_view>

#include "importers/io/input_file.hpp"

namespace cotenant::importers {

// The lines of a file, whether they end with LF, CRLF or a lone CR.
class LineReader {
 public:
  explicit LineReader(InputFile& file) : file_(&file) {}

  bool next();
  // Without its end. Valid until the next call of next().
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] int number() const { return number_; }
  // False where the file stops before the line has ended.
  [[nodiscard]] bool is_whole() const { return is_whole_; }

 private:
  std::size_t find_end();
  void refill();

  InputFile* file_;
  std::string buffer_;
  std::size_t position_ = 0;  // Where the next line starts.
  bool ended_ = false;
  bool after_carriage_return_ = false;
  std::string_view text_;
  bool is_whole_ = true;
  int number_ = 0;
};

// Refuses a row, of one line or of several, that is past the limit.
void check_row_length(const InputFile& file, std::size_t length, int line);

}  // namespace cotenant::importers
