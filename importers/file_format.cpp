#include "importers/file_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>

#include "importers/csv_reader.hpp"
#include "importers/foreign_profiles.hpp"
#include "importers/other_files.hpp"

namespace cotenant {
namespace {

using namespace std::string_view_literals;

struct Foreign {
  std::string_view signature;
  std::string_view advice;
};

constexpr std::array foreign_formats{
    Foreign{"PK\x03\x04", "is a zip archive or a spreadsheet; unpack it, or save the sheet as CSV"},
    Foreign{"\xD0\xCF\x11\xE0", "is an Excel workbook; save the sheet as CSV"},
    Foreign{"PAR1", "is a Parquet file; convert it to CSV or JSON Lines"},
    Foreign{"\x28\xB5\x2F\xFD", "is compressed with zstd; decompress it, or use gzip"},
    Foreign{"\xFD\x37zXZ", "is compressed with xz; decompress it, or use gzip"},
    Foreign{"BZh9", "is compressed with bzip2; decompress it, or use gzip"},
    Foreign{"\x1F\x8B", "is compressed twice; gunzip it once"},
    Foreign{"```", "has Markdown's ``` around it; remove the first and the last line"},
    Foreign{"version https://git-lfs",
            "is a Git LFS pointer, not the file itself; fetch it with git lfs pull"},
};

// A trace is one document, whose first keys are a profiler's. A log is an object on each line, or a list of
// them.
FileFormat format_of_json(const InputFile& file, std::string_view head) {
  const auto mentions = [&](std::string_view key) { return boost::contains(head, key); };
  constexpr std::array trace_keys{R"("traceEvents")"sv, R"("deviceProperties")"sv,
                                  R"("cotenant_recording")"sv};
  if (std::ranges::any_of(trace_keys, mentions)) return FileFormat::chrome_trace;
  refuse_other_json(file);
  if (mentions(R"("resultType")")) return FileFormat::json_log;
  if (head.starts_with('[')) return mentions(R"("ph")") ? FileFormat::chrome_trace : FileFormat::json_log;
  const std::string_view line = head.substr(0, head.find_first_of("\r\n"));
  const bool is_row =
      line[line.find_last_not_of(" \t")] == '}' || boost::contains(column_key(line), "timestamp");
  return is_row ? FileFormat::json_log : FileFormat::chrome_trace;
}

}  // namespace

FileFormat format_of(const InputFile& file) {
  std::string_view head = file.head();
  refuse_foreign_profile(file);
  if (head.starts_with("SQLite format 3\0"sv)) return FileFormat::nsys_sqlite;
  for (const Foreign& foreign : foreign_formats) {
    if (head.starts_with(foreign.signature)) file.refuse(std::string(foreign.advice));
  }
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF"))
    file.refuse("is UTF-16 text; save it as UTF-8");
  if (boost::contains(head, "\0"sv)) {
    file.refuse("is a binary file of an unknown kind. " + std::string(traces_read) +
                "; request logs are CSV, TSV or JSON Lines");
  }

  head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
  const std::size_t second = head.find_first_not_of(" \t\r\n", 1);
  const bool is_list = head.starts_with('[') &&
                       (second == std::string_view::npos || boost::contains("{[]", head.substr(second, 1)));
  if (head.starts_with('{') || is_list) return format_of_json(file, head);
  const std::string words = column_key(head);
  return boost::contains(words, "grdx") && boost::contains(words, "blkx") ? FileFormat::nsys_csv
                                                                          : FileFormat::table_log;
}

void refuse_text_above_json(const InputFile& file) {
  const std::string_view head = file.head();
  const std::size_t start = std::min(head.find("\n{"), head.find("\n[{"));
  if (start == std::string_view::npos) return;
  file.refuse(fmt::format("has other text above the JSON that starts on line {}; remove it",
                          std::ranges::count(head.substr(0, start), '\n') + 2),
              1);
}

}  // namespace cotenant
