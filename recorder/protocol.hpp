#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "timeline/records.hpp"

// The lines that a program may exchange with cotenant: see docs/programs.md.
namespace cotenant::recorder {

// The program's descriptor for channel 0.
inline constexpr int first_channel = 3;

// What stands behind the answers. It is called on one thread for each channel, and may keep it waiting.
class Host {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // Batches of one size with no pause between them, which a program can serve without asking for each.
  struct Loop {
    Time until;       // No batch begins from then on.
    Duration hold{};  // How long the program may keep its reports before it writes them.
  };

  virtual ~Host() = default;
  // The program has loaded. False if it is not to start at all.
  virtual bool await_start(InstanceIndex channel) = 0;
  // Ends the channel's batch at `ended`, if it has one, and gives the size of the next when that is due. 0
  // means stop.
  virtual int await_batch(InstanceIndex channel, Time ended) = 0;
  // Only for a channel that has had no batch yet.
  [[nodiscard]] virtual std::optional<Loop> loop_for(InstanceIndex channel) const = 0;
  // A request of the program's own.
  virtual void served(InstanceIndex channel, Time begin, Time end) = 0;
  virtual void misunderstood(const std::string& complaint) = 0;
};

// Acts on one line, and returns the reply, which may be empty.
std::string answer(const std::string& line, InstanceIndex channel, Host& host);

}  // namespace cotenant::recorder
