#include "orchestrator/programs/kept_program.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include <thread>

#include "orchestrator/card/mps_daemon.hpp"
#include "orchestrator/programs/process_tree.hpp"

namespace cotenant {
namespace {

// Between being asked to end and being killed.
constexpr Duration term_grace = 4s;

void signal_descendants(int signal, const MpsDaemon* mps) {
  for (const ProcessStatus& process : descendants()) {
    // A client that dies with kernels in flight can harm the others, so the server ends its work first.
    if (mps != nullptr && (signal == SIGKILL || !process.catches_term)) mps->detach_client(process.pid);
    kill(process.pid, signal);
    kill(process.pid, SIGCONT);
  }
}

// What the program leaves behind becomes the keeper's, and would fill the process table in a long run.
void reap_all_but(pid_t program) {
  for (;;) {
    siginfo_t ended{};
    waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid == 0 || ended.si_pid == program) return;
    waitpid(ended.si_pid, nullptr, 0);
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
  while (!program.has_ended() && poll(&lifeline, 1, 10) <= 0) reap_all_but(program.pid());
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
