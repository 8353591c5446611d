#include <exception>
#include <new>

#include "base/log.hpp"
#include "orchestrator/cli/command.hpp"
#include "report/text/console.hpp"

int main(int argc, char** argv) {
  using namespace cotenant;
  report::survive_failed_writes();
  try {
    return static_cast<int>(cli::dispatch(cli::all_commands(), argc, argv));
  } catch (const Error& error) {
    log::error(error.what());
    return static_cast<int>(error.code());
  } catch (const std::bad_alloc&) {
    log::error("out of memory; allow this process more, or use a shorter trace or log, or fewer replicas");
    return static_cast<int>(ExitCode::environment);
  } catch (const std::exception& error) {
    // What is left comes from the system: no more processes, a failing disk.
    log::error(error.what());
    return static_cast<int>(ExitCode::environment);
  }
}
