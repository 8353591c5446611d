#include "report/text/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/error.hpp"
#include "base/printable.hpp"

namespace cotenant::report {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

Palette Palette::of_standard_output() {
  return {isatty(STDOUT_FILENO) != 0 && environment("NO_COLOR").empty() && environment("TERM") != "dumb"};
}

std::string Palette::paint(Tone tone, std::string_view text) const {
  constexpr std::array codes{"", "1", "2", "32", "1;31", "1;33"};
  if (!coloured || tone == Tone::plain) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tone)), printable(text));
}

void survive_failed_writes() {
  // A handler, unlike SIG_IGN, is not inherited by the programs that we start.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});
}

void print_output(std::string_view text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) {
    throw EnvironmentError(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

}  // namespace cotenant::report
