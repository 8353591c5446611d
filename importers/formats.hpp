#pragma once

#include <array>

#include "importers/io/input_file.hpp"
#include "importers/traces/trace.hpp"
#include "scenario/arrivals.hpp"

namespace cotenant::importers {

struct LogRows;

// A kind of profiler trace or of request log, so it has one of the two readers.
struct Format {
  enum class Syntax { binary, json, text };

  Syntax syntax{};
  // Sees only files of that syntax, and goes by their head.
  bool (*matches)(const InputFile&) = nullptr;
  Trace (*read_trace)(InputFile&) = nullptr;
  LogRows (*read_log)(InputFile&, const LogSource&) = nullptr;
};

// Each is defined in the file of its name, in traces/formats/ or logs/formats/. The first that matches reads
// a file, so a particular one stands before the general ones: `chrome_trace`, `json_log` and `table_log`.
extern const Format nsys_sqlite, chrome_trace, prometheus_result, json_log, nsys_csv, access_log, table_log;
inline constexpr std::array formats{&nsys_sqlite, &chrome_trace, &prometheus_result, &json_log,
                                    &nsys_csv,    &access_log,   &table_log};

// By content, whatever the file is called. Refuses what is none of these, saying what it is instead.
const Format& format_of(const InputFile& file);

// The result holds at least one kernel.
Trace read_trace(InputFile& file);

}  // namespace cotenant::importers
