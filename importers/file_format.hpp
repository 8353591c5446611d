#pragma once

#include "importers/input_file.hpp"

namespace cotenant {

enum class FileFormat { chrome_trace, nsys_sqlite, nsys_csv, json_log, table_log };

// By content, whatever the file is called. Refuses what is none of these, saying what it is instead.
FileFormat format_of(const InputFile& file);

// For a file that was taken for a table and is none: a banner or a comment may have hidden its JSON.
void refuse_text_above_json(const InputFile& file);

constexpr bool is_log(FileFormat format) {
  return format == FileFormat::json_log || format == FileFormat::table_log;
}

}  // namespace cotenant
