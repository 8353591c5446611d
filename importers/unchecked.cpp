#include "importers/unchecked.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <map>

namespace cotenant {
namespace {

bool mentions_any(std::string_view text, const auto& words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return boost::contains(text, word); });
}

bool ran_on_amd(const Trace& trace, TracedTenant tenant) {
  const auto name = trace.device_names.find(tenant.device);
  return trace.on_amd || (name != trace.device_names.end() &&
                          mentions_any(name->second, std::array{"AMD", "Radeon", "Instinct"}));
}

// NCCL's and RCCL's kernels, and those that vLLM, SGLang, TensorRT-LLM and DeepEP use in their place.
bool talks_to_other_gpus(std::string_view kernel) {
  constexpr std::array words{
      "nccl",    "rccl",      "mscclKernel",     "nvshmem",         "cross_device_reduce",
      "deep_ep", "internode", "AllReduceKernel", "allreduce_fusion"};
  return mentions_any(kernel, words);
}

std::string share_of(Duration part, Duration all) {
  const double share = ratio(part, all);
  return share < 0.01 ? "under 1%" : fmt::format("{:.0f}%", 100 * share);
}

}  // namespace

std::string why_unchecked(const Trace& trace, TracedTenant tenant, const std::vector<TimedRequest>& requests,
                          bool may_be_a_fragment) {
  std::map<NameId, Duration> by_name;
  Duration all{};
  Duration without_grid{};
  for (const TimedRequest& request : requests) {
    for (const HostEvent& event : request.events) {
      if (!event.is_kernel()) continue;
      by_name[event.operation->name] += event.gpu_time;
      all += event.gpu_time;
      if (!event.operation->has_grid) without_grid += event.gpu_time;
    }
  }
  Duration collective{};
  for (const auto& [name, time] : by_name) {
    if (talks_to_other_gpus(trace.names.name_of(name))) collective += time;
  }

  std::vector<std::string> reasons;
  if (ran_on_amd(trace, tenant)) reasons.emplace_back("was traced on an AMD GPU");
  if (collective > Duration{}) {
    reasons.push_back(
        fmt::format("spends {} of its kernel time in NCCL or similar kernels that wait for other GPUs",
                    share_of(collective, all)));
  }
  if (without_grid > all / 100) {
    reasons.push_back(
        fmt::format("spends {} of its kernel time in CUDA graphs or kernels whose size the trace omits",
                    share_of(without_grid, all)));
  }
  if (shares_device(trace, tenant)) reasons.emplace_back("was traced while another process used its GPU");
  if (may_be_a_fragment)
    reasons.emplace_back("was traced from the middle of its work, with no end of a request in sight");
  return fmt::format("{}", fmt::join(reasons, " and "));
}

}  // namespace cotenant
