#include "orchestrator/programs/process_tree.hpp"

#include <sys/times.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>

namespace cotenant {
namespace {

Duration from_ticks(std::int64_t ticks) {
  return Duration(1s) / sysconf(_SC_CLK_TCK) * ticks;
}

// Nothing for an entry of /proc that is no process, or no longer.
std::optional<ProcessStatus> status_in(const std::filesystem::path& folder) {
  // Fields of "PID (NAME) STATE ...", as proc(5) numbers them. The name may hold any character.
  enum Field { state = 3, ppid = 4, utime = 14, stime = 15, cutime = 16, cstime = 17, sigcatch = 34 };
  pid_t pid = 0;
  std::string text;
  if (!(std::istringstream(folder.filename()) >> pid) ||
      !std::getline(std::ifstream(folder / "stat"), text, '\0'))
    return std::nullopt;
  std::istringstream after_name(text.substr(text.rfind(')') + 1));
  const std::vector<std::string> words{std::istream_iterator<std::string>(after_name), {}};
  if (std::ssize(words) <= sigcatch - state) return std::nullopt;

  const auto number = [&](Field field) { return std::stoll(words[field - state]); };
  return ProcessStatus{
      .pid = pid,
      .parent = static_cast<pid_t>(number(ppid)),
      .catches_term = (number(sigcatch) >> (SIGTERM - 1) & 1) != 0,
      .cpu_time = from_ticks(number(utime) + number(stime) + number(cutime) + number(cstime))};
}

}  // namespace

std::vector<ProcessStatus> descendants() {
  std::vector<ProcessStatus> all;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", unreadable)) {
    if (const std::optional<ProcessStatus> process = status_in(entry.path())) all.push_back(*process);
  }
  std::vector<ProcessStatus> found{{.pid = getpid()}};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const ProcessStatus& process : all) {
      if (process.parent == found[next].pid) found.push_back(process);
    }
  }
  found.erase(found.begin());
  return found;
}

Duration cpu_time_of_descendants() {
  tms own{};
  times(&own);
  Duration total = from_ticks(own.tms_cutime + own.tms_cstime);
  for (const ProcessStatus& process : descendants()) total += process.cpu_time;
  return total;
}

}  // namespace cotenant
