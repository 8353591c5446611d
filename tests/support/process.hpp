#pragma once

#include <sys/types.h>

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "tests/support/scratch.hpp"

namespace cotenant::testing {

struct Outcome {
  int exit_code = 0;  // 128 + N after signal N, as a shell reports it.
  std::string out;
  std::string err;

  [[nodiscard]] nlohmann::json json() const;
};

// A running program, in a process group of its own. One that was never waited for is killed with the test.
class Process {
 public:
  // `environment` holds NAME=VALUE entries to add. Standard error goes to the descriptor `log`, if one is
  // given.
  explicit Process(const std::vector<std::string>& command, const std::vector<std::string>& environment = {},
                   int log = -1);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] std::string err_so_far() const { return contents_of(output_.path("err")); }
  Outcome wait();

 private:
  Scratch output_;
  pid_t pid_ = 0;
};

// The program under test: COTENANT_PROGRAM, or else the one built beside this test.
std::string cotenant_program();

Outcome run_cotenant(std::vector<std::string> arguments, const std::vector<std::string>& environment = {});

}  // namespace cotenant::testing
