#include "orchestrator/card/gpu_probe.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "orchestrator/card/mps_daemon.hpp"
#include "shm/layout.hpp"
#include "shm/shared_array.hpp"
#include "worker/probe.hpp"

namespace cotenant {
namespace {

struct Answer {
  std::atomic<bool> known{false};
  GpuFacts gpu;
  shm::Complaint complaint;
};

GpuFacts ask_child(const GpuChoice& choice, bool with_context) {
  const shm::SharedArray<Answer> shared(1);
  Answer& answer = shared[0];
  ChildProcess child(
      [&] {
        set_environment(without_mps());
        try {
          answer.gpu = worker::find_gpu(choice);
          if (with_context) worker::enter_gpu(answer.gpu);
          answer.known = true;
        } catch (const std::exception& error) {
          answer.complaint.assign(error.what());
        }
      },
      ChildProcess::Orphan::killed);
  for (const HostTime limit = HostClock::now() + 2min; !child.has_ended(50ms);) {
    if (interrupt_flag()) throw Error(ExitCode::interrupted, "interrupted");
    if (HostClock::now() > limit)
      throw EnvironmentError("the NVIDIA driver does not answer. See whether nvidia-smi works");
  }
  if (answer.known) return answer.gpu;
  const std::string complaint = answer.complaint.text();
  throw EnvironmentError(complaint.empty() ? fmt::format("the process that asked CUDA for the GPU failed: {}",
                                                         child.how_it_ended())
                                           : complaint);
}

}  // namespace

GpuProbe probe_gpu(const GpuChoice& choice) {
  const Nvml nvml;
  const std::vector<CardState> before = nvml.cards();
  const GpuFacts gpu = ask_child(choice, true);
  return {.gpu = gpu,
          .generation = generation_of(gpu),
          .driver = nvml.driver_version(),
          .card = state_of(before, gpu.uuid.text()),
          .context_memory = gpu.memory - gpu.free_memory};
}

GpuFacts identify_gpu(const GpuChoice& choice) {
  return ask_child(choice, false);
}

Generation generation_of(const GpuFacts& gpu) {
  const int capability = gpu.capability_major * 10 + gpu.capability_minor;
  constexpr std::array<std::pair<int, Generation>, 10> firsts{{{100, Generation::blackwell},
                                                               {90, Generation::hopper},
                                                               {89, Generation::ada},
                                                               {80, Generation::ampere},
                                                               {75, Generation::turing},
                                                               {70, Generation::volta},
                                                               {60, Generation::pascal},
                                                               {50, Generation::maxwell},
                                                               {30, Generation::kepler},
                                                               {20, Generation::fermi}}};
  for (const auto& [first, generation] : firsts) {
    if (capability >= first) return generation;
  }
  return Generation::tesla;
}

std::string_view to_string(ComputeMode mode) {
  return mode == ComputeMode::shared       ? "Default"
         : mode == ComputeMode::prohibited ? "Prohibited"
                                           : "Exclusive_Process";
}

}  // namespace cotenant
