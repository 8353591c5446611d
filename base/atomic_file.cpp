#include "base/atomic_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.hpp"

namespace cotenant {
namespace {

namespace fs = std::filesystem;

fs::path partial_path_of(const fs::path& path) {
  if (is_written_in_place(path)) return {};
  return path.parent_path() / fmt::format(".{}.{}.partial", path.filename().string(), getpid());
}

}  // namespace

bool is_written_in_place(const fs::path& path) {
  std::error_code missing;
  return fs::is_other(path, missing) || (path.parent_path() == "/dev" && fs::is_symlink(path, missing));
}

AtomicFile::AtomicFile(std::filesystem::path path)
    : path_(std::move(path)),
      partial_(partial_path_of(path_)),
      stream_(partial_.empty() ? path_ : partial_, std::ios::binary) {
  if (stream_) return;
  const int cause = errno;
  const std::string message = fmt::format("cannot write {}: {}", path_.string(), std::strerror(cause));
  if (cause == ENOSPC || cause == EDQUOT) throw EnvironmentError(message);
  throw InputError(message);
}

AtomicFile::~AtomicFile() {
  std::error_code already_renamed;
  std::filesystem::remove(partial_, already_renamed);
}

// A failure is held until commit(), so that a full disk does not cut short the run that is being written.
void AtomicFile::write(std::string_view text) {
  if (write_error_ != 0) return;
  if (!stream_.write(text.data(), static_cast<std::streamsize>(text.size()))) write_error_ = errno;
}

void AtomicFile::commit() {
  stream_.close();
  if (write_error_ == 0 && !stream_) write_error_ = errno;
  if (write_error_ == 0 && !partial_.empty() && std::rename(partial_.c_str(), path_.c_str()) != 0) {
    write_error_ = errno;
  }
  if (write_error_ != 0) {
    throw EnvironmentError(fmt::format("cannot write {}: {}", path_.string(), std::strerror(write_error_)));
  }
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  AtomicFile file(path);
  file.write(content);
  file.commit();
}

}  // namespace cotenant
