#pragma once

#include <filesystem>

#include "orchestrator/child_process.hpp"

namespace cotenant {

// Keeps a process from becoming the client of an MPS daemon that someone else runs.
Environment without_mps();

// Where such a daemon has its socket, which is only looked at and never connected to.
std::optional<std::filesystem::path> foreign_mps_folder();

// A private MPS daemon for one GPU, which only processes with client_environment() can reach.
//
// A keeper process starts it, and quits it once this process and all that it has forked since are gone. So
// the daemon outlives its clients and no more, even when this process is killed.
class MpsDaemon {
 public:
  // Throws an UnsupportedError where there is no MPS.
  explicit MpsDaemon(std::string gpu_uuid);
  ~MpsDaemon();
  MpsDaemon(const MpsDaemon&) = delete;
  MpsDaemon& operator=(const MpsDaemon&) = delete;

  [[nodiscard]] Environment client_environment() const;
  // Ends the client's work on the GPU, after which it can be killed without harm to the others.
  void detach_client(pid_t client) const;

 private:
  void keep(int lifeline, int report) const;
  // Runs nvidia-cuda-mps-control with one argument or one command, and returns what it printed if it
  // succeeded.
  std::optional<std::string> control(const char* argument, const std::string& command) const;

  std::string gpu_uuid_;
  std::filesystem::path folder_;
  int lifeline_ = -1;  // The pipe whose closing the keeper waits for. It is closed on exec.
  std::optional<ChildProcess> keeper_;
};

}  // namespace cotenant
