#include "orchestrator/card/mps_daemon.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <sstream>
#include <thread>

#include "base/log.hpp"
#include "worker/errors.hpp"

namespace cotenant {
namespace {

constexpr const char* control_program = "nvidia-cuda-mps-control";
constexpr const char* pipe_variable = "CUDA_MPS_PIPE_DIRECTORY";
constexpr Duration control_timeout = 30s;

// Reads until every writer has closed it.
std::string read_all(int file) {
  std::string text;
  std::array<char, 512> buffer{};
  for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(read(file, buffer.data(), buffer.size()))) > 0;) {
    text.append(buffer.data(), size);
  }
  return text;
}

std::array<int, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw EnvironmentError(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
  return ends;
}

// The daemon's sockets lie in it, and the path of a socket may have only 108 characters: so not in TMPDIR.
std::filesystem::path make_private_folder() {
  std::string path = "/tmp/cotenant-mps-XXXXXX";
  if (mkdtemp(path.data()) != nullptr) return path;
  throw UnsupportedError(fmt::format("MPS needs a folder in /tmp: {}", std::strerror(errno)));
}

}  // namespace

Environment without_mps() {
  // A client that cannot reach a daemon runs without one, and no folder can lie in /dev/null.
  return {{pipe_variable, "/dev/null/none"}};
}

std::optional<std::filesystem::path> foreign_mps_folder() {
  std::error_code unreadable;
  for (const char* folder : std::array<const char*, 2>{std::getenv(pipe_variable), "/tmp/nvidia-mps"}) {
    if (folder != nullptr && exists(std::filesystem::path(folder) / "control", unreadable)) return folder;
  }
  return std::nullopt;
}

MpsDaemon::MpsDaemon(std::string gpu_uuid) : gpu_uuid_(std::move(gpu_uuid)), folder_(make_private_folder()) {
  const std::array lifeline = make_pipe();
  const std::array report = make_pipe();
  keeper_.emplace(
      [&] {
        close(lifeline[1]);
        keep(lifeline[0], report[1]);
      },
      ChildProcess::Orphan::lives_on);
  close(lifeline[0]);
  close(report[1]);
  lifeline_ = lifeline[1];
  const bool started = !read_all(report[0]).empty();
  close(report[0]);
  if (started) return;

  close(lifeline_);
  keeper_->has_ended(control_timeout);
  throw UnsupportedError(fmt::format(
      "cannot start an MPS daemon: `{} -d` is not on the PATH, or failed. It comes with the driver (on "
      "Ubuntu, in nvidia-compute-utils), and a container needs the driver's `compute` capability",
      control_program));
}

MpsDaemon::~MpsDaemon() {
  close(lifeline_);
  if (keeper_->has_ended(control_timeout)) return;
  log::warning(fmt::format("the MPS daemon in {} has not quit yet", folder_.string()));
  keeper_->disown();
}

Environment MpsDaemon::client_environment() const {
  // The daemon renumbers the GPUs for its clients, so both name theirs by its UUID.
  return {{pipe_variable, folder_.string()},
          {"CUDA_MPS_LOG_DIRECTORY", folder_.string()},
          {"CUDA_VISIBLE_DEVICES", gpu_uuid_},
          {"CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", std::nullopt}};
}

void MpsDaemon::keep(int lifeline, int report) const {
  become_keeper();
  // Whoever reads our output must not have to wait for the daemon.
  const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (const int file : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, file);

  if (control("-d", "")) {
    dprintf(report, "started");
    close(report);
    read_all(lifeline);
  }
  // Also after a start that timed out, which may have left a daemon all the same.
  control(nullptr, "quit");
  const auto limit = std::chrono::steady_clock::now() + control_timeout;
  while (waitpid(-1, nullptr, WNOHANG) >= 0 && std::chrono::steady_clock::now() < limit)
    std::this_thread::sleep_for(5ms);
  std::filesystem::remove_all(folder_);
}

void MpsDaemon::detach_client(pid_t client) const {
  std::istringstream servers(control(nullptr, "get_server_list").value_or(""));
  for (pid_t server = 0; servers >> server;)
    control(nullptr, fmt::format("terminate_client {} {}", server, client));
}

std::optional<std::string> MpsDaemon::control(const char* argument, const std::string& command) const {
  // Files, not pipes: the daemon keeps them open.
  const int input = memfd_create("command", MFD_CLOEXEC);
  const int output = memfd_create("answer", MFD_CLOEXEC);
  dprintf(input, "%s\n", command.c_str());
  lseek(input, 0, SEEK_SET);
  ChildProcess program(
      [&] {
        set_environment(client_environment());
        dup2(input, STDIN_FILENO);
        dup2(output, STDOUT_FILENO);
        execlp(control_program, control_program, argument, nullptr);
        _exit(EXIT_FAILURE);
      },
      ChildProcess::Orphan::lives_on);
  const bool succeeded = program.has_ended(control_timeout) && program.succeeded();
  lseek(output, 0, SEEK_SET);
  const std::string answer = read_all(output);
  close(input);
  close(output);
  return succeeded ? std::optional(answer) : std::nullopt;
}

}  // namespace cotenant
