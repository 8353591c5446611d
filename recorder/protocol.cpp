#include "recorder/protocol.hpp"

#include <fmt/core.h>

#include <sstream>

namespace cotenant::recorder {
namespace {

constexpr Duration longest_request = 24h;

// Whether the rest of the line holds exactly these.
template <typename... Numbers>
bool holds(std::istream& words, Numbers&... numbers) {
  std::string more;
  return (static_cast<bool>(words >> numbers) && ...) && !(words >> more);
}

}  // namespace

std::string answer(const std::string& line, InstanceIndex channel, Host& host) {
  const Host::Time now = std::chrono::steady_clock::now();
  std::istringstream words(line);
  std::string verb;
  words >> verb;
  double microseconds = 0;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  if (verb.empty() || verb == "hello") return "";
  if (verb == "next" && holds(words)) {
    const int size = host.await_start(channel) ? host.await_batch(channel) : 0;
    return size == 0 ? "stop\n" : fmt::format("serve {}\n", size);
  }
  if (verb == "ready" && holds(words)) return host.await_start(channel) ? "start\n" : "stop\n";
  if (verb == "took" && holds(words, microseconds) && microseconds >= 0 &&
      microseconds <= to_microseconds(longest_request)) {
    host.served(channel, now - from_microseconds(microseconds), now);
  } else if (verb == "request" && holds(words, begin, end) && begin >= 0 && begin <= end &&
             Host::Time(Duration(end)) <= now) {
    host.served(channel, Host::Time(Duration(begin)), Host::Time(Duration(end)));
  } else {
    host.misunderstood(
        fmt::format("wrote \"{}\" to descriptor {}; expected hello, ready, next, `took MICROSECONDS` or "
                    "`request BEGIN END` in nanoseconds of CLOCK_MONOTONIC",
                    line, first_channel + channel));
  }
  return "";
}

}  // namespace cotenant::recorder
