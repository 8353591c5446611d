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

std::optional<Host::Time> past_time(std::istream& words, Host::Time now) {
  std::int64_t nanoseconds = 0;
  if (!holds(words, nanoseconds) || nanoseconds < 0) return std::nullopt;
  const Host::Time time{Duration(nanoseconds)};
  return time <= now ? std::optional(time) : std::nullopt;
}

// To wake each other for every request slows a program whose requests take 2 ms by several percent. So one
// that can tell the time is left to run a loop by itself.
std::string next_batch(InstanceIndex channel, Host& host, Host::Time ended, bool can_loop) {
  if (!host.await_start(channel)) return "stop\n";
  const std::optional<Host::Loop> loop = can_loop ? host.loop_for(channel) : std::nullopt;
  const int size = host.await_batch(channel, ended);
  if (size == 0) return "stop\n";
  if (!loop) return fmt::format("serve {}\n", size);
  return fmt::format("loop {} {} {}\n", size, Duration(loop->until.time_since_epoch()).count(),
                     loop->hold.count());
}

// Nothing if the line is none of `next`, `next END` and `done END`.
std::optional<std::string> answer_about_batches(const std::string& verb, std::istream& words,
                                                InstanceIndex channel, Host& host, Host::Time now) {
  if (verb != "next" && verb != "done") return std::nullopt;
  if (verb == "next" && (words >> std::ws).eof()) return next_batch(channel, host, now, false);
  const std::optional<Host::Time> ended = past_time(words, now);
  if (!ended) return std::nullopt;
  if (verb == "next") return next_batch(channel, host, *ended, true);
  return host.await_start(channel) && host.await_batch(channel, *ended) > 0 ? "" : "stop\n";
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
  if (const auto reply = answer_about_batches(verb, words, channel, host, now)) return *reply;
  if (verb == "ready" && holds(words)) return host.await_start(channel) ? "start\n" : "stop\n";
  if (verb == "took" && holds(words, microseconds) && microseconds >= 0 &&
      microseconds <= to_microseconds(longest_request)) {
    host.served(channel, now - from_microseconds(microseconds), now);
  } else if (verb == "request" && holds(words, begin, end) && begin >= 0 && begin <= end &&
             Host::Time(Duration(end)) <= now) {
    host.served(channel, Host::Time(Duration(begin)), Host::Time(Duration(end)));
  } else {
    host.misunderstood(
        fmt::format("wrote \"{}\" to descriptor {}; expected hello, ready, next, `next END`, `done END`, "
                    "`took MICROSECONDS` or "
                    "`request BEGIN END` in nanoseconds of CLOCK_MONOTONIC",
                    line, first_channel + channel));
  }
  return "";
}

}  // namespace cotenant::recorder
