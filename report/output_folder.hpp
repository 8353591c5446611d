#pragma once

#include <dirent.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cotenant::report {

inline constexpr std::string_view trace_file = "trace.json";
inline constexpr std::string_view requests_file = "requests.csv";
inline constexpr std::string_view page_file = "report.html";
// The PageTimeline, from which the page can be made again.
inline constexpr std::string_view page_timeline_file = "report-data.json";

// By these we know our own files. The JSON documents have the mark of new_document().
inline constexpr std::string_view trace_mark = R"({"otherData":{"generator":"cotenant)";
inline constexpr std::string_view requests_mark = "tenant,replica,instance,batch_size,due_us,";
inline constexpr std::string_view page_mark = R"(<meta name="generator" content="cotenant)";

// The folder of --out, made, checked and locked before any work is done. Its files are drafted in a hidden
// folder inside it, so that a failure leaves the last result as it was.
class OutputFolder {
 public:
  // `files`: those beside summary.json, as constants. An InputError if the folder cannot be written or is in
  // use, if one of the files is there and is not ours, or if its summary.json is of another kind.
  OutputFolder(std::filesystem::path folder, std::string_view kind, std::vector<std::string_view> files);
  // A folder that was made for nothing goes away again.
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return folder_; }
  // Where to write the file.
  [[nodiscard]] std::filesystem::path draft(std::string_view file) const { return drafts_ / file; }
  // Puts every draft in its place. Whenever there is a summary.json, the other files belong to it.
  void commit() const;
  // The same into the folder `interrupted` inside it, which is returned.
  [[nodiscard]] std::filesystem::path commit_aside() const;

 private:
  void lock();
  void require_files_replaceable(const std::filesystem::path& folder) const;
  void commit_into(const std::filesystem::path& folder) const;

  std::filesystem::path folder_;
  std::filesystem::path drafts_;
  std::string kind_;
  std::vector<std::string_view> files_;
  bool made_;
  std::unique_ptr<DIR, int (*)(DIR*)> lock_{nullptr, closedir};
};

// Each file that we write has a mark within its first kilobyte. Throws an InputError unless `file` is absent,
// empty, or a regular file with one of `marks`. `what` names our own kind of file in the message.
void require_replaceable(const std::filesystem::path& file, const std::vector<std::string_view>& marks,
                         std::string_view what);

// For --out. False if it was there.
bool make_folder(const std::filesystem::path& folder);

}  // namespace cotenant::report
