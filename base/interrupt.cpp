#include "base/interrupt.hpp"

#include <csignal>
#include <initializer_list>

namespace cotenant {
namespace {

std::atomic<bool> interrupted{false};

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  // Under nohup a run goes on when its terminal closes.
  struct sigaction inherited{};
  sigaction(SIGHUP, nullptr, &inherited);
  if (inherited.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

const std::atomic<bool>& interrupt_flag() {
  return interrupted;
}

}  // namespace cotenant
