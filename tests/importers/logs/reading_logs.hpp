#pragma once

#include <gmock/gmock.h>

#include "importers/logs/request_log.hpp"
#include "tests/support/scratch.hpp"

namespace cotenant::testing {

using namespace importers;

inline RequestLog read_text(std::string_view text, const LogSource& source = {}) {
  const Scratch scratch;
  InputFile file(scratch.write("log", text));
  return read_request_log(file, source);
}

inline void expect_log_refused(std::string_view text, const std::string& words,
                               const LogSource& source = {}) {
  EXPECT_THAT([&] { read_text(text, source); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(words)))
      << text;
}

// The arrivals in each step of the time that the log covers.
inline std::vector<int> arrivals_per(Duration step, const RequestLog& log) {
  std::vector<int> counts((log.length - 1ns) / step + 1);
  for (const Duration offset : log.offsets) ++counts.at(offset / step);
  return counts;
}

}  // namespace cotenant::testing
