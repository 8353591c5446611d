#include "base/read_file.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/error.hpp"

namespace cotenant {

std::string read_up_to(const std::filesystem::path& file, Bytes limit, std::string_view advice) {
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  // In pieces, for a pipe does not say how long it is.
  std::array<char, 1 << 16> piece{};
  while (stream && std::ssize(text) <= limit.count) {
    stream.read(piece.data(), piece.size());
    text.append(piece.data(), stream.gcount());
  }
  if (!stream.is_open() || stream.bad()) {
    const std::string cause = std::strerror(errno);
    throw InputError({.file = file},
                     fmt::format("cannot read it: {}{}{}", cause, advice.empty() ? "" : "; ", advice));
  }
  return text;
}

}  // namespace cotenant
