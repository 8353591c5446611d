#include "orchestrator/programs/kept_program.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include <fstream>
#include <sstream>
#include <thread>

#include "orchestrator/mps_daemon.hpp"

namespace cotenant {
namespace {

// Between being asked to end and being killed.
constexpr Duration term_grace = 4s;

struct Descendant {
  pid_t pid = 0;
  pid_t parent = 0;
  bool catches_term = false;
};

// A subreaper keeps them all below itself, whichever of them end or change their session.
std::vector<Descendant> descendants() {
  std::vector<Descendant> all;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", unreadable)) {
    Descendant process;
    if (!(std::istringstream(entry.path().filename()) >> process.pid)) continue;
    std::ifstream status(entry.path() / "status");
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("PPid:")) process.parent = std::stoi(line.substr(line.find(':') + 1));
      if (!line.starts_with("SigCgt:")) continue;
      process.catches_term =
          (std::stoull(line.substr(line.size() - 8), nullptr, 16) >> (SIGTERM - 1) & 1) != 0;
    }
    all.push_back(process);
  }
  std::vector<Descendant> found{{.pid = getpid()}};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const Descendant& process : all) {
      if (process.parent == found[next].pid) found.push_back(process);
    }
  }
  found.erase(found.begin());
  return found;
}

void signal_descendants(int signal, const MpsDaemon* mps) {
  for (const Descendant& process : descendants()) {
    // A client that dies with kernels in flight can harm the others, so the server ends its work first.
    if (mps != nullptr && (signal == SIGKILL || !process.catches_term)) mps->detach_client(process.pid);
    kill(process.pid, signal);
    kill(process.pid, SIGCONT);
  }
}

bool all_reaped(Duration patience) {
  for (const HostTime limit = HostClock::now() + patience; HostClock::now() < limit;) {
    const pid_t ended = waitpid(-1, nullptr, WNOHANG);
    if (ended < 0) return true;
    if (ended == 0) std::this_thread::sleep_for(2ms);
  }
  return false;
}

}  // namespace

KeptProgram::KeptProgram(const Program& program, const Hooks& hooks, const MpsDaemon* mps)
    : program_(&program), keeper_([&] { keep(hooks, mps); }, ChildProcess::Orphan::lives_on) {}

KeptProgram::~KeptProgram() {
  dismiss();
  keeper_.disown();
}

std::string KeptProgram::how_it_ended() const {
  return fate_[0].ended ? fate_[0].how.text() : "lost the process that kept it";
}

void KeptProgram::dismiss() {
  lifeline_[0] = recorder::Descriptor();
}

void KeptProgram::keep(const Hooks& hooks, const MpsDaemon* mps) {
  dismiss();
  become_keeper();
  // Standard output is for the result alone.
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);

  ChildProcess program(
      [&] {
        // Its `kill 0` is then not for the keeper.
        setpgid(0, 0);
        hooks.before_exec();
        launch_.execute(program_->arguments, program_->directory);
      },
      mps == nullptr ? ChildProcess::Orphan::killed : ChildProcess::Orphan::lives_on);
  pollfd lifeline{.fd = lifeline_[1].number(), .events = POLLIN};
  while (!program.has_ended() && poll(&lifeline, 1, 10) <= 0) continue;
  if (program.has_ended()) {
    fate_[0].succeeded = program.succeeded();
    fate_[0].how.assign(ended_so(program.how_it_ended()));
    fate_[0].ended = true;
  }
  program.disown();

  signal_descendants(SIGTERM, mps);
  // Again and again, for one may fork between being found and being killed.
  constexpr int rounds = 20;
  for (int round = 0; round < rounds && !all_reaped(round == 0 ? term_grace : 1s); ++round)
    signal_descendants(SIGKILL, mps);
  hooks.after_end();
}

}  // namespace cotenant
