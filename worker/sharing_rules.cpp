#include "worker/sharing_rules.hpp"

#include <fmt/core.h>

#include "worker/errors.hpp"

namespace cotenant::worker {

void require_sharing(const Scenario& scenario, const GpuFacts& gpu) {
  if (scenario.mode().finishes_kernels && gpu.preempts) {
    throw UnsupportedError(
        fmt::format("sharing: kernel-exclusive is the policy of GPUs before Pascal, and the {} preempts "
                    "kernels. Use time-slicing, or `cotenant simulate`",
                    gpu.name.text()));
  }
  const bool sliced = scenario.mode().takes_turns;
  if (sliced && gpu.compute_mode == ComputeMode::exclusive_process && replicas_of(scenario).size() > 1) {
    throw UnsupportedError(
        "the GPU's compute mode is Exclusive_Process, which admits one process at a time. Use `sharing: mps` "
        "or `one-process`, or have an administrator run `nvidia-smi -c DEFAULT`");
  }
}

}  // namespace cotenant::worker
