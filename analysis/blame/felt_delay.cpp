#include "analysis/blame/felt_delay.hpp"

#include <algorithm>
#include <map>

#include "base/overloaded.hpp"

namespace cotenant::analysis {
namespace {

// The host and each stream take their steps in order. What the steps leave to the card's profile counts
// nothing.
double unhindered_seconds(const StepList& request) {
  double host = 0;
  double device = 0;
  std::map<StreamIndex, double> streams;
  const auto enqueue = [&](StreamIndex stream, double seconds) {
    streams[stream] = std::max(streams[stream], host) + seconds;
    device = std::max(device, streams[stream]);
  };
  const Overloaded take{[&](const Cpu& cpu) { host += to_seconds(cpu.time); },
                        [&](const Launches& launches) {
                          for (const Kernel& kernel : launches.kernels) {
                            host += to_seconds(kernel.host_time.value_or(0s));
                            enqueue(launches.stream, to_seconds(kernel.time) * kernel.repeat);
                          }
                        },
                        [&](const Copy& copy) { enqueue(copy.stream, to_seconds(copy.time.value_or(0s))); },
                        [&](const Sync& sync) {
                          if (!sync.event)
                            host = std::max(host, sync.stream ? streams[*sync.stream] : device);
                        },
                        [](const auto&) {}};
  for (const Step& step : request) {
    if (std::holds_alternative<Exit>(step)) return host;
    std::visit(take, step);
  }
  return std::max(host, device);
}

}  // namespace

std::vector<Duration> FeltDelay::least_times_of(const Tenant& tenant) {
  std::vector<Duration> times;
  if (tenant.command || tenant.llm) return times;
  for (const Work& work : tenant.work) {
    double seconds = 0;
    for (const StepList& request : work.workload->requests)
      seconds += unhindered_seconds(request) / static_cast<double>(work.workload->requests.size());
    // Longer than any run, and it still fits a Duration.
    times.push_back(from_nanoseconds(std::min(1e9 * seconds, 1e18)));
  }
  return times;
}

Duration FeltDelay::of(const BlamedRequest& blamed, const std::vector<Duration>& least_times) {
  const auto& [request, blame] = blamed;
  const Duration waited = sum_of(blame.tenants) + blame.switches;
  // No two answers of an LLM server are alike.
  if (request.tokens > 0) return waited;
  const auto size = static_cast<std::size_t>(std::max(request.batch_size, 1) - 1);
  const Duration own = blame.own_gpu + blame.own_host;
  if (size >= undisturbed_.size()) undisturbed_.resize(size + 1);
  Undisturbed& seen = undisturbed_[size];
  if (waited == 0s) {
    seen = {seen.count + 1, seen.time + own};
    return {};
  }
  const Duration alone = std::max(seen.count > 0 ? seen.time / seen.count : Duration{},
                                  size < least_times.size() ? least_times[size] : Duration{});
  if (alone == 0s) return waited;
  waited_seconds_ += to_seconds(waited);
  hidden_seconds_ += to_seconds(alone - own);
  return hidden_seconds_ > 0 ? scaled(waited, std::max(1 - hidden_seconds_ / waited_seconds_, 0.0)) : waited;
}

}  // namespace cotenant::analysis
