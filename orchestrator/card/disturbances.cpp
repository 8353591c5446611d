#include "orchestrator/card/disturbances.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <cmath>
#include <cstdlib>
#include <fstream>

#include "base/readable.hpp"
#include "orchestrator/card/mps_daemon.hpp"

namespace cotenant {
namespace {

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' && std::string_view(value) != "0";
}

int usable_cores() {
  cpu_set_t allowed{};
  int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
  // A container's limit: "QUOTA PERIOD", or "max PERIOD".
  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)
    cores = std::min(cores, static_cast<int>(std::ceil(quota / period)));
  return cores;
}

int spinning_threads(const Scenario& scenario) {
  int count = 0;
  for (const Tenant& tenant : scenario.tenants) {
    if (tenant.wait != WaitMode::blocking) count += tenant.replicas * tenant.instances;
  }
  return count;
}

}  // namespace

std::vector<std::string> disturbances(const Scenario& scenario, const CardState& card) {
  std::vector<std::string> warnings;
  if (!card.processes) {
    warnings.emplace_back(
        "the driver (NVML) does not tell whether other processes use the GPU; any work of theirs is in the "
        "figures");
  } else if (*card.processes > 0) {
    warnings.push_back(fmt::format(
        "the GPU was in use before the run ({} {}): their work is in the figures, but not on the timeline",
        *card.processes, card.processes == 1 ? "process" : "processes"));
  }
  if (const int spinning = spinning_threads(scenario), cores = usable_cores(); spinning > cores) {
    warnings.push_back(
        fmt::format("{} threads spin on {}, so latencies include waits for a core. Give tenants `wait: "
                    "blocking`, or more cores",
                    spinning, counted(cores, "CPU core")));
  }
  if (is_set("CUDA_LAUNCH_BLOCKING")) {
    warnings.emplace_back(
        "CUDA_LAUNCH_BLOCKING is set, so every launch waits for its kernel. Unset it to measure asynchronous "
        "launches");
  }
  for (const char* variable :
       {"CUDA_INJECTION64_PATH", "NV_COMPUTE_PROFILER_PERFWORKS_DIR", "COMPUTE_PROFILE", "CUDA_PROFILE"}) {
    if (!is_set(variable)) continue;
    warnings.push_back(
        fmt::format("{} is set: a profiler or checker in the workers may make every launch wait", variable));
  }
  if (const auto folder = foreign_mps_folder()) {
    warnings.push_back(
        fmt::format("someone else runs an MPS daemon here, in {}. The workers stay away from it, and take "
                    "turns with any of its clients on this GPU",
                    folder->string()));
  }
  return warnings;
}

}  // namespace cotenant
