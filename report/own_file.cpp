#include "report/own_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "base/error.hpp"

namespace cotenant {
namespace {

bool is_replaceable(const std::filesystem::path& file, const std::vector<std::string_view>& marks) {
  namespace fs = std::filesystem;
  std::error_code missing;
  const fs::file_status status = fs::symlink_status(file, missing);
  if (!fs::exists(status)) return true;
  if (!fs::is_regular_file(status)) return false;
  if (fs::file_size(file, missing) == 0) return true;
  std::string head(1024, '\0');
  std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head));
  return std::ranges::any_of(marks,
                             [&](std::string_view mark) { return head.find(mark) != std::string::npos; });
}

}  // namespace

void require_replaceable(const std::filesystem::path& file, const std::vector<std::string_view>& marks,
                         std::string_view what) {
  if (is_replaceable(file, marks)) return;
  throw InputError(fmt::format("--out: {} is not {} and would be lost; move it, or choose another place",
                               file.string(), what));
}

}  // namespace cotenant
