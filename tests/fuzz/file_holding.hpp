#pragma once

#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

namespace cotenant::testing {

// The path of a file that holds these bytes until the next call. SQLite needs one with a real name.
inline std::string file_holding(const std::uint8_t* data, std::size_t size) {
  static const struct Temporary {
    std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("cotenant-fuzz-" + std::to_string(getpid()));
    ~Temporary() { unlink(path.c_str()); }
  } file;
  // A new file each time: the file system flushes one that is truncated and written again.
  unlink(file.path.c_str());
  std::ofstream(file.path, std::ios::binary)
      .write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
  return file.path;
}

}  // namespace cotenant::testing
