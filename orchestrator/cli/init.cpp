#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <memory>

#include "base/atomic_file.hpp"
#include "base/embedded_file.hpp"
#include "base/printable.hpp"
#include "orchestrator/cli/command.hpp"
#include "report/text/console.hpp"

namespace cotenant {
std::span<const EmbeddedFile> starter_files();
}

namespace cotenant::cli {
namespace {

// Makes the file, empty, unless something has that name: asking first would leave a moment between the two.
void claim(const std::string& file) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    const std::string cause = errno == EEXIST
                                  ? "it exists; name another file, as in `cotenant init other.yaml`"
                                  : std::strerror(errno);
    throw InputError({.file = file}, "not written: " + cause);
  }
  close(descriptor);
}

ExitCode init(const std::string& file) {
  const std::string_view starter = starter_files().front().content;
  if (file == "-") {
    report::print_output(starter);
    return ExitCode::ok;
  }
  claim(file);
  try {
    write_file(file, starter);
  } catch (const Error&) {
    unlink(file.c_str());
    throw;
  }
  report::print_output(fmt::format(
      "Wrote {}. Edit it, then give it to `cotenant simulate` or `cotenant run`.\n", printable(file)));
  return ExitCode::ok;
}

}  // namespace

Command init_command() {
  const auto file = std::make_shared<std::string>("scenario.yaml");
  return {.name = "init",
          .summary = "Write a commented scenario to start from. Never overwrites",
          .examples = {"cotenant init", "cotenant init api.yaml"},
          .options = {{.name = "FILE",
                       .help = "Where to write it: scenario.yaml by default, - for standard output",
                       .target = file.get()}},
          .run = [file] { return init(*file); }};
}

}  // namespace cotenant::cli
