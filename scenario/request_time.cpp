#include "scenario/request_time.hpp"

#include <algorithm>

namespace cotenant {
namespace {

double host_seconds(const Step& step) {
  if (const auto* cpu = std::get_if<Cpu>(&step)) return to_seconds(cpu->time);
  if (const auto* pause = std::get_if<Pause>(&step)) return to_seconds(pause->time);
  return 0;
}

double serial_seconds(const Kernel& kernel) {
  double block = to_seconds(kernel.time) + to_seconds(kernel.grid_barrier.value_or(0s));
  if (kernel.child) block += to_seconds(kernel.child->block_time) * kernel.child->blocks;
  return block * kernel.blocks * kernel.repeat;
}

}  // namespace

double longest_seconds(const StepList& request) {
  double seconds = 0;
  for (const Step& step : request) {
    seconds += host_seconds(step);
    if (const auto* launches = std::get_if<Launches>(&step)) {
      for (const Kernel& kernel : launches->kernels) seconds += serial_seconds(kernel);
    }
  }
  return seconds;
}

double shortest_seconds(const StepList& request) {
  double host = 0;
  double device = 0;
  for (const Step& step : request) {
    host += host_seconds(step);
    if (std::holds_alternative<Launches>(step) || std::holds_alternative<Copy>(step) ||
        std::holds_alternative<Free>(step)) {
      host += to_seconds(1us);
    }
    if (const auto* launches = std::get_if<Launches>(&step)) {
      double stream = 0;
      for (const Kernel& kernel : launches->kernels) stream += to_seconds(kernel.time) * kernel.repeat;
      device = std::max(device, stream);
    }
  }
  return std::max(host, device);
}

}  // namespace cotenant
