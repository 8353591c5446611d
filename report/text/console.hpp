#pragma once

#include <string>
#include <string_view>

// Standard output.
namespace cotenant::report {

enum class Tone { plain, strong, faint, good, bad, caution };

struct Palette {
  bool coloured = false;

  // Colours on a terminal, and never under NO_COLOR.
  static Palette of_standard_output();

  // The text is made printable first, so users' text may be passed.
  [[nodiscard]] std::string paint(Tone tone, std::string_view text) const;
};

// A write to a pipe whose reader has gone, or past the limit on file size, then fails instead of ending the
// process.
void survive_failed_writes();

// Writes and flushes. A reader that has gone (`| head`) is no error; a full disk is an EnvironmentError.
void print_output(std::string_view text);

}  // namespace cotenant::report
