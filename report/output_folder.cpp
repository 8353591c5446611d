#include "report/output_folder.hpp"

#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "base/error.hpp"
#include "results/document.hpp"

namespace cotenant::report {
namespace {

namespace fs = std::filesystem;

std::string mark_of(std::string_view file, std::string_view kind) {
  if (file == trace_file) return std::string(trace_mark);
  if (file == requests_file) return std::string(requests_mark);
  if (file == page_file) return std::string(page_mark);
  if (file == page_timeline_file) kind = results::PackedTimelineDocument::kind;
  return fmt::format("\"kind\": \"{}\",\n  \"generator\": \"cotenant", kind);
}

bool is_replaceable(const fs::path& file, const std::vector<std::string_view>& marks) {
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

void require_replaceable(const fs::path& file, const std::vector<std::string_view>& marks,
                         std::string_view what) {
  if (is_replaceable(file, marks)) return;
  throw InputError(fmt::format("--out: {} is not {} and would be lost; move it, or choose another place",
                               file.string(), what));
}

bool make_folder(const fs::path& folder) {
  std::error_code problem;
  const bool made = fs::create_directories(folder, problem);
  if (!problem) return made;
  const std::string message =
      fmt::format("--out: cannot make the folder '{}': {}", folder.string(), problem.message());
  if (problem == std::errc::no_space_on_device || problem.value() == EDQUOT) throw EnvironmentError(message);
  throw InputError(message);
}

OutputFolder::OutputFolder(fs::path folder, std::string_view kind, std::vector<std::string_view> files)
    : folder_(std::move(folder)),
      drafts_(folder_ / ".cotenant-draft"),
      kind_(kind),
      files_(std::move(files)),
      made_(make_folder(folder_)) {
  files_.push_back(results::summary_file);
  lock();
  require_files_replaceable(folder_);
  // Those of a run that was killed.
  std::error_code make_folder_will_tell;
  fs::remove_all(drafts_, make_folder_will_tell);
  make_folder(drafts_);
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  fs::remove_all(drafts_, ignored);
  if (made_) fs::remove(folder_, ignored);
}

// A file system without locks is no reason to refuse the work.
void OutputFolder::lock() {
  lock_.reset(opendir(folder_.c_str()));
  if (lock_ && flock(dirfd(lock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(fmt::format(
        "--out: another cotenant is writing to {}; wait for it, or choose another folder", folder_.string()));
  }
}

void OutputFolder::require_files_replaceable(const fs::path& folder) const {
  for (const std::string_view file : files_)
    require_replaceable(folder / file, {mark_of(file, kind_)}, "part of a cotenant " + kind_);
}

void OutputFolder::commit_into(const fs::path& folder) const {
  // A run can be long, and a file may have come since.
  require_files_replaceable(folder);
  fs::remove(folder / results::summary_file);
  for (const std::string_view file : files_) fs::rename(draft(file), folder / file);
}

void OutputFolder::commit() const {
  commit_into(folder_);
}

fs::path OutputFolder::commit_aside() const {
  fs::path aside = folder_ / "interrupted";
  make_folder(aside);
  commit_into(aside);
  return aside;
}

}  // namespace cotenant::report
