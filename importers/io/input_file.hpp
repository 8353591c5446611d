#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct gzFile_s;

namespace cotenant::importers {

// The bytes of a plain or gzip file, read once from start to end, so that a pipe serves too.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  // The first 64 KiB after any byte order mark, by which formats are told apart. `read` hands them out too.
  [[nodiscard]] std::string_view head() const { return head_; }
  // Fills the buffer, unless the file ends first.
  std::size_t read(std::span<char> buffer);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool compressed() const;
  [[noreturn]] void refuse(const std::string& problem, int line = 0) const;

 private:
  std::size_t read_more(std::span<char> buffer);

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string head_;
  std::size_t head_used_ = 0;
  std::int64_t total_ = 0;
};

// A user's text, quoted, shortened and free of control characters, for a message.
std::string quoted_excerpt(std::string_view text);

}  // namespace cotenant::importers
