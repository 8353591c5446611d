#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "recorder/descriptor.hpp"
#include "recorder/event.hpp"
#include "timeline/name_table.hpp"

namespace cotenant::recorder {

using Clock = std::chrono::steady_clock;

inline Clock::time_point time_of(std::int64_t nanoseconds) {
  return Clock::time_point(Duration(nanoseconds));
}

// Receives what the injected library sees in a program and in all the processes that it starts.
class Capture {
 public:
  // Throws an EnvironmentError where the library is not installed. `on_joining` is called when a process
  // starts CUDA, and can still change its first order.
  explicit Capture(Order first, std::function<void()> on_joining = {});
  ~Capture();
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  // Sets the environment of a forked child that is about to exec the program.
  void hand_to_program() const;
  // Removes the socket, so that no further process joins.
  void stop_listening() const;

  // For every process, present or future.
  void order(Order order);
  // Waits up to `patience` for events of the kinds from `device` on. Their names are ids in names().
  std::vector<Event> receive(Duration patience);
  // Ends the tracing, and returns the last events.
  std::vector<Event> finish();

  // No kernel that is still to come began before this.
  [[nodiscard]] Clock::time_point reached() const;
  [[nodiscard]] const NameTable& names() const { return names_; }
  // Why a process could not be traced.
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }
  [[nodiscard]] int processes_seen() const { return processes_seen_; }
  [[nodiscard]] int processes_traced() const { return static_cast<int>(sources_.size()); }
  [[nodiscard]] std::int64_t lost_records() const { return lost_records_; }

 private:
  struct Source {
    Descriptor socket;
    pid_t process = 0;
    std::string unread;
    std::vector<NameId> names{NameId::none};
    Clock::time_point reached = Clock::now();
  };

  void admit();
  // Both are false once the source has no more to say.
  bool read(Source& source, std::vector<Event>& events);
  bool take(Source& source, Event event, const std::string& text, std::vector<Event>& events);

  std::string library_;
  std::string folder_;
  Descriptor listener_;
  Order order_;
  std::function<void()> on_joining_;
  std::list<Source> sources_;
  NameTable names_;
  std::optional<std::string> failure_;
  int processes_seen_ = 0;
  std::int64_t lost_records_ = 0;
};

}  // namespace cotenant::recorder
