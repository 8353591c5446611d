#include "importers/read_trace.hpp"

#include <algorithm>

#include "importers/file_format.hpp"
#include "importers/foreign_profiles.hpp"

namespace cotenant {
namespace {

Trace read_any(InputFile& file) {
  const FileFormat format = format_of(file);
  if (format == FileFormat::nsys_sqlite) return read_nsys_sqlite(file);
  if (format == FileFormat::nsys_csv) return read_nsys_csv(file);
  if (format == FileFormat::table_log) {
    refuse_text_above_json(file);
    file.refuse("is not a profiler trace. " + std::string(traces_read) +
                "; a request log goes under `arrivals`");
  }
  return read_chrome_trace(file);
}

}  // namespace

Trace read_trace(InputFile& file) {
  Trace trace = read_any(file);
  const auto is_kernel = [](const Operation& operation) { return operation.kind == Operation::Kind::kernel; };
  if (std::ranges::none_of(trace.operations, is_kernel)) {
    file.refuse("has no GPU kernels. " + std::string(trace.advice_without_kernels));
  }
  return trace;
}

}  // namespace cotenant
