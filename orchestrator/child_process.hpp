#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/time.hpp"

namespace cotenant {

// Variables to set in a child. One without a value is unset.
using Environment = std::map<std::string, std::optional<std::string>>;

void set_environment(const Environment& environment);

// Puts a forked child out of reach of Ctrl-C and of a kill of the whole job, so that it can clean up after
// both. Whatever it starts stays below it, even after detaching itself.
void become_keeper();

// A forked process, which is killed and reaped with this object unless it has ended.
class ChildProcess {
 public:
  // What becomes of it when this process ends first.
  enum class Orphan { killed, lives_on };

  // The child runs `body`, which may exec, and exits when that returns or throws.
  ChildProcess(const std::function<void()>& body, Orphan orphan);
  ~ChildProcess() { kill(); }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  [[nodiscard]] pid_t pid() const { return pid_; }
  void send(int signal) const;
  // Waits up to `patience` for its end, and reaps it.
  bool has_ended(Duration patience = {});
  void kill();
  // Leaves it running.
  void disown() { ended_ = true; }

  // Once it has ended.
  [[nodiscard]] bool succeeded() const { return status_ == 0; }
  [[nodiscard]] std::string how_it_ended() const;  // "killed by SIGSEGV"

 private:
  pid_t pid_;
  bool ended_ = false;
  int status_ = 0;
};

}  // namespace cotenant
