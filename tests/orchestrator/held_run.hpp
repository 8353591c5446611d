#pragma once

#include <optional>
#include <string_view>

#include "recorder/descriptor.hpp"
#include "tests/support/process.hpp"

namespace cotenant::testing {

// A run that can be held between two lines of its log, however loaded the machine is. The log is a pipe with
// room for one line, so the run cannot get past the next while that one is unread.
class HeldRun {
 public:
  explicit HeldRun(const std::vector<std::string>& command);

  [[nodiscard]] pid_t pid() const { return process_->pid(); }
  // Returns once it has logged a line with these words. False if it ended without one.
  [[nodiscard]] bool hold_after(std::string_view words);
  void let_go();
  Outcome wait();

 private:
  recorder::Descriptor log_;
  std::optional<Process> process_;
};

}  // namespace cotenant::testing
