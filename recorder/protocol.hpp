#pragma once

#include <chrono>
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

  virtual ~Host() = default;
  // The program has loaded. False if it is not to start at all.
  virtual bool await_start(InstanceIndex channel) = 0;
  // Ends the channel's batch, if it has one, and gives the size of the next when that is due. 0 means stop.
  virtual int await_batch(InstanceIndex channel) = 0;
  // A request of the program's own.
  virtual void served(InstanceIndex channel, Time begin, Time end) = 0;
  virtual void misunderstood(const std::string& complaint) = 0;
};

// Acts on one line, and returns the reply, which may be empty.
std::string answer(const std::string& line, InstanceIndex channel, Host& host);

}  // namespace cotenant::recorder
