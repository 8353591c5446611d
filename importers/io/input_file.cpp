#include "importers/io/input_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cerrno>
#include <system_error>

#include "base/error.hpp"
#include "base/readable.hpp"
#include "importers/io/limits.hpp"
#include "scenario/yaml/words.hpp"

namespace cotenant::importers {
namespace {

constexpr std::size_t head_size = 65'536;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string too_large() {
  return fmt::format("is larger than the limit of {}; use a shorter part",
                     readable(import_limits::file_size));
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) : name_(path), file_(nullptr, gzclose) {
  file_.reset(gzopen(path.c_str(), "rbe"));
  if (!file_) refuse("cannot be opened: " + std::generic_category().message(errno));
  std::error_code not_regular;
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path, not_regular));
  if (!not_regular && Bytes{size} > import_limits::file_size) refuse(too_large());

  gzbuffer(file_.get(), head_size);
  head_.resize(head_size);
  head_.resize(read_more(head_));
  if (head_.starts_with(byte_order_mark)) head_.erase(0, byte_order_mark.size());
  if (head_.empty()) refuse("is empty");
}

std::size_t InputFile::read(std::span<char> buffer) {
  const std::size_t from_head = head_.copy(buffer.data(), buffer.size(), head_used_);
  head_used_ += from_head;
  return from_head + read_more(buffer.subspan(from_head));
}

std::size_t InputFile::read_more(std::span<char> buffer) {
  const std::size_t count = gzfread(buffer.data(), 1, buffer.size(), file_.get());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) refuse("cannot be read: " + std::generic_category().message(errno));
  if (status == Z_BUF_ERROR) refuse("is truncated: its gzip data ends too early; copy or export it again");
  if (status != Z_OK) refuse("holds damaged gzip data; copy or export it again");

  total_ += static_cast<std::int64_t>(count);
  if (Bytes{total_} > import_limits::file_size) refuse(too_large());
  const std::int64_t stored = gzoffset(file_.get());  // Negative for a pipe.
  if (Bytes{total_} > import_limits::any_ratio_below && stored > 0 &&
      total_ / stored >= import_limits::compression_ratio) {
    refuse(
        fmt::format("decompresses to more than {} times its size, which is the limit; if it is what you "
                    "expect, gunzip it first",
                    import_limits::compression_ratio));
  }
  return count;
}

bool InputFile::compressed() const {
  return gzdirect(file_.get()) == 0;
}

void InputFile::refuse(const std::string& problem, int line) const {
  throw InputError({.file = name_, .line = line}, problem);
}

std::string quoted_excerpt(std::string_view text) {
  return fmt::format("'{}'", yaml::shown(text));
}

}  // namespace cotenant::importers
