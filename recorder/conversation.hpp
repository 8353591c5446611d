#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "recorder/descriptor.hpp"
#include "recorder/protocol.hpp"

namespace cotenant::recorder {

// The inherited sockets on which a program may exchange lines with cotenant.
class Conversation {
 public:
  explicit Conversation(int channels);
  ~Conversation() { end(); }
  Conversation(const Conversation&) = delete;
  Conversation& operator=(const Conversation&) = delete;

  // In a forked child that is about to exec the program: the channels become its descriptors from 3 on.
  void hand_to_program() const;
  // After the fork.
  void begin(Host& host);
  // Takes in what has been said, and hangs up. The host must have ceased to keep anybody waiting.
  void end();

  // Then it will also say when it is ready.
  [[nodiscard]] bool program_has_spoken() const;

 private:
  void listen(InstanceIndex channel, Host& host);

  std::vector<std::array<Descriptor, 2>> channels_;  // Our end, and the program's.
  std::vector<std::thread> listeners_;
  std::atomic<bool> spoken_ = false;
};

}  // namespace cotenant::recorder
