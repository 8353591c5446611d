#include "importers/formats.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "importers/io/foreign_files.hpp"

namespace cotenant::importers {
namespace {

Format::Syntax syntax_of(std::string_view head) {
  if (head.find('\0') != std::string_view::npos) return Format::Syntax::binary;
  head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
  const std::size_t second = head.find_first_not_of(" \t\r\n", 1);
  const bool is_list = head.starts_with('[') &&
                       (second == std::string_view::npos || boost::contains("{[]", head.substr(second, 1)));
  return head.starts_with('{') || is_list ? Format::Syntax::json : Format::Syntax::text;
}

}  // namespace

const Format& format_of(const InputFile& file) {
  refuse_foreign_file(file);
  const Format::Syntax syntax = syntax_of(file.head());
  for (const Format* format : formats) {
    if (format->syntax == syntax && format->matches(file)) return *format;
  }
  file.refuse("is a binary file of an unknown kind. " + std::string(traces_read) +
              "; request logs are CSV, TSV or JSON Lines");
}

Trace read_trace(InputFile& file) {
  const Format& format = format_of(file);
  const bool is_trace = format.read_trace != nullptr;
  if (!is_trace && format.syntax != Format::Syntax::json) {
    refuse_text_above_json(file);
    file.refuse("is not a profiler trace. " + std::string(traces_read) +
                "; a request log goes under `arrivals`");
  }
  // JSON that begins like a log may still have events further down.
  Trace trace = (is_trace ? format : chrome_trace).read_trace(file);
  if (std::ranges::count(trace.operations, Operation::Kind::kernel, &Operation::kind) == 0) {
    file.refuse("has no GPU kernels. " + std::string(trace.advice_without_kernels));
  }
  return trace;
}

}  // namespace cotenant::importers
