#include "recorder/conversation.hpp"

#include <fcntl.h>
#include <sys/prctl.h>

#include <algorithm>
#include <utility>

namespace cotenant::recorder {
namespace {

constexpr std::size_t longest_line = 200;

bool has_input(const Descriptor& socket, int flags) {
  char letter = 0;
  return TEMP_FAILURE_RETRY(recv(socket.number(), &letter, 1, MSG_PEEK | flags)) > 0;
}

}  // namespace

Conversation::Conversation(int channels) {
  while (std::ssize(channels_) < channels) channels_.push_back(connected_sockets());
}

void Conversation::hand_to_program() const {
  const int count = static_cast<int>(channels_.size());
  // First out of the way, since a channel may lie where another belongs.
  std::vector<int> moved;
  moved.reserve(count);
  for (const auto& ends : channels_)
    moved.push_back(fcntl(ends[1].number(), F_DUPFD_CLOEXEC, first_channel + count));
  for (int index = 0; index < count; ++index) dup2(moved[index], first_channel + index);
  setenv("COTENANT_CHANNELS", std::to_string(count).c_str(), 1);
}

void Conversation::begin(Host& host) {
  for (InstanceIndex channel = 0; channel < std::ssize(channels_); ++channel) {
    channels_[channel][1] = Descriptor();
    listeners_.emplace_back([this, channel, &host] { listen(channel, host); });
  }
}

void Conversation::end() {
  for (const auto& ends : channels_) shutdown(ends[0].number(), SHUT_RD);
  for (std::thread& listener : std::exchange(listeners_, {})) listener.join();
  for (const auto& ends : channels_) shutdown(ends[0].number(), SHUT_WR);
}

// In this order, a first line counts from the moment it is written, whether or not its listener has woken.
bool Conversation::program_has_spoken() const {
  const auto is_unread = [](const auto& ends) { return has_input(ends[0], MSG_DONTWAIT); };
  return spoken_ || std::ranges::any_of(channels_, is_unread) || spoken_;
}

void Conversation::listen(InstanceIndex channel, Host& host) {
  // By default Linux may wake a sleeper 50 us late.
  prctl(PR_SET_TIMERSLACK, 1UL);
  if (has_input(channels_[channel][0], 0)) spoken_ = true;
  std::array<char, 4096> chunk{};
  std::string line;
  for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(
                              recv(channels_[channel][0].number(), chunk.data(), chunk.size(), 0))) > 0;) {
    for (const char letter : std::string_view(chunk.data(), size)) {
      if (letter == '\n' || line.size() == longest_line) {
        const std::string reply = answer(std::exchange(line, {}), channel, host);
        if (!reply.empty())
          send(channels_[channel][0].number(), reply.data(), reply.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      } else {
        line += letter;
      }
    }
  }
}

}  // namespace cotenant::recorder
