#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

namespace cotenant {

// A file that appears whole or not at all: it is written beside its place and renamed by commit().
// A device or a pipe is written in place.
// A path that cannot be written is an InputError; a write that fails later (a full disk) an EnvironmentError.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view text);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path partial_;  // Empty when written in place.
  std::ofstream stream_;
  int write_error_ = 0;
};

// A rename would put a file in the place of a pipe, of /dev/null or of the link /dev/stdout.
bool is_written_in_place(const std::filesystem::path& path);

void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace cotenant
