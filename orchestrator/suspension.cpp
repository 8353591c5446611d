#include "orchestrator/suspension.hpp"

#include <atomic>
#include <csignal>

namespace cotenant {
namespace {

std::atomic<bool> continued{false};

}  // namespace

// SIGSTOP cannot be caught, but the SIGCONT that ends it can.
void watch_for_suspension() {
  continued = false;
  struct sigaction action{};
  action.sa_handler = [](int) { continued = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGCONT, &action, nullptr);
}

bool was_suspended() {
  return continued;
}

}  // namespace cotenant
