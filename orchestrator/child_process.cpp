#include "orchestrator/child_process.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "base/error.hpp"

namespace cotenant {
namespace {

pid_t fork_into(const std::function<void()>& body, ChildProcess::Orphan orphan) {
  // Where the caller left it ignored, children would vanish without a status.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) {
    throw EnvironmentError(fmt::format(
        "cannot start a process: {}. Raise the limit on processes or memory, or run fewer replicas",
        std::strerror(errno)));
  }
  if (child > 0) return child;

  if (orphan == ChildProcess::Orphan::killed) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(EXIT_FAILURE);
  }
  // Never by return or exit(): the parent's files and buffers are not the child's to close.
  try {
    body();
  } catch (...) {
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

}  // namespace

void set_environment(const Environment& environment) {
  for (const auto& [name, value] : environment) {
    if (value) {
      setenv(name.c_str(), value->c_str(), 1);
    } else {
      unsetenv(name.c_str());
    }
  }
}

void become_keeper() {
  setsid();
  // A handler, unlike SIG_IGN, is not inherited by the programs that it starts.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) std::signal(signal, [](int) {});
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

ChildProcess::ChildProcess(const std::function<void()>& body, Orphan orphan)
    : pid_(fork_into(body, orphan)) {}

void ChildProcess::send(int signal) const {
  if (!ended_) ::kill(pid_, signal);
}

bool ChildProcess::has_ended(Duration patience) {
  const auto limit = std::chrono::steady_clock::now() + patience;
  while (!ended_) {
    ended_ = waitpid(pid_, &status_, WNOHANG) != 0;
    if (ended_ || std::chrono::steady_clock::now() >= limit) break;
    std::this_thread::sleep_for(1ms);
  }
  return ended_;
}

void ChildProcess::kill() {
  send(SIGKILL);
  // A process that is stuck inside a driver survives even this, and must not hold up the result.
  if (!has_ended(20s)) disown();
}

std::string ChildProcess::how_it_ended() const {
  if (!WIFSIGNALED(status_)) return fmt::format("exited with code {}", WEXITSTATUS(status_));
  const int signal = WTERMSIG(status_);
  const char* name = sigabbrev_np(signal);
  return name == nullptr ? fmt::format("killed by signal {}", signal) : fmt::format("killed by SIG{}", name);
}

}  // namespace cotenant
