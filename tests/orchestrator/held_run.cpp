#include "tests/orchestrator/held_run.hpp"

#include <fcntl.h>

#include <climits>
#include <system_error>

namespace cotenant::testing {
namespace {

using recorder::Descriptor;

// Each write takes one of its pages, however short it is.
std::array<Descriptor, 2> packet_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_DIRECT | O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void set_pages(const Descriptor& pipe, int pages) {
  if (fcntl(pipe.number(), F_SETPIPE_SZ, pages * getpagesize()) < 0)
    throw std::system_error(errno, std::generic_category(), "resizing a pipe");
}

std::string next_line(const Descriptor& pipe) {
  std::string line(PIPE_BUF, '\0');
  line.resize(std::max<ssize_t>(read(pipe.number(), line.data(), line.size()), 0));
  return line;
}

}  // namespace

HeldRun::HeldRun(const std::vector<std::string>& command) {
  auto [ours, theirs] = packet_pipe();
  set_pages(ours, 1);
  log_ = std::move(ours);
  process_.emplace(command, std::vector<std::string>{}, theirs.number());
}

bool HeldRun::hold_after(std::string_view words) {
  // tee() copies the line and leaves it unread.
  const auto [copied, copy] = packet_pipe();
  for (; tee(log_.number(), copy.number(), PIPE_BUF, 0) > 0; next_line(log_)) {
    if (next_line(copied).find(words) != std::string::npos) return true;
  }
  return false;
}

void HeldRun::let_go() {
  set_pages(log_, 64);
}

Outcome HeldRun::wait() {
  let_go();
  Outcome outcome = process_->wait();
  fcntl(log_.number(), F_SETFL, O_NONBLOCK);
  for (std::string line; !(line = next_line(log_)).empty();) outcome.err += line;
  return outcome;
}

}  // namespace cotenant::testing
