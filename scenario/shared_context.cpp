#include "scenario/shared_context.hpp"

#include <algorithm>

namespace cotenant {

int mps_client_sms(const GpuProfile& gpu, int thread_percent) {
  if (thread_percent >= 100 || !limits_mps_threads(gpu)) return gpu.sm_count;
  // SMs are handed out in pairs. An H200 gives no fewer than 8, and a T4 is known to go below that.
  const int pairs = gpu.sm_count * thread_percent / 100 / 2;
  const int fewest = gpu.generation == Generation::hopper ? 8 : 2;
  return std::min(gpu.sm_count, std::max(fewest, 2 * pairs));
}

Bytes mps_server_memory(const Scenario& scenario) {
  return scenario.sharing == Sharing::mps && scenario.gpu ? scenario.gpu->context_memory : Bytes{};
}

}  // namespace cotenant
