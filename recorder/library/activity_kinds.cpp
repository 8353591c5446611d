#include "recorder/library/activity_kinds.hpp"

#include <algorithm>
#include <array>

namespace cotenant::recorder {
namespace {

// Above the number of any function of the runtime or the driver.
constexpr CUpti_CallbackId function_limit = 2048;

constexpr std::array transfer_kinds{CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                    CUPTI_ACTIVITY_KIND_MEMSET};
constexpr std::array wait_kinds{CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, CUPTI_ACTIVITY_KIND_CUDA_EVENT,
                                CUPTI_ACTIVITY_KIND_OVERHEAD};

// A framework makes some ten calls for each launch, and to trace them all would slow it much more. The rest
// are turned off, because turning on only those wanted gave no record at all with CUPTI 13.0.
void leave_out_calls(const Cupti& cupti, CUpti_CallbackDomain domain, Cupti::EnableCall* enable_call,
                     Order order) {
  for (CUpti_CallbackId id = 1; enable_call != nullptr && id < function_limit; ++id) {
    const char* name = nullptr;
    if (cupti.function_name(domain, id, &name) == CUPTI_SUCCESS && name != nullptr && !is_traced(name, order))
      enable_call(id, 0);
  }
}

}  // namespace

bool is_traced(std::string_view function, Order order) {
  if (!function.starts_with("cu")) return false;
  function.remove_prefix(function.starts_with("cuda") ? 4 : 2);
  const auto is_any = [&](std::initializer_list<std::string_view> stems) {
    return std::ranges::any_of(stems, [&](std::string_view stem) { return function.starts_with(stem); });
  };
  if (is_any({"Launch", "GraphLaunch", "Memcpy", "Memset"})) return true;
  return order == Order::trace_all &&
         (function.find("Synchronize") != std::string_view::npos ||
          is_any({"Free_", "MemFree_", "EventQuery", "StreamQuery", "EventRecord", "StreamWaitEvent"}));
}

void start_tracing(const Cupti& cupti, Order order) {
  cupti.enable(CUPTI_ACTIVITY_KIND_RUNTIME);
  leave_out_calls(cupti, CUPTI_CB_DOMAIN_RUNTIME_API, cupti.enable_runtime_call, order);
  cupti.enable(CUPTI_ACTIVITY_KIND_DRIVER);
  leave_out_calls(cupti, CUPTI_CB_DOMAIN_DRIVER_API, cupti.enable_driver_call, order);
  if (order == Order::trace_all) std::ranges::for_each(wait_kinds, cupti.enable);
  std::ranges::for_each(transfer_kinds, cupti.enable);
  cupti.check(cupti.enable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL), "trace kernels");
}

void stop_tracing(const Cupti& cupti) {
  cupti.disable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  std::ranges::for_each(transfer_kinds, cupti.disable);
  std::ranges::for_each(wait_kinds, cupti.disable);
  cupti.disable(CUPTI_ACTIVITY_KIND_DRIVER);
  cupti.disable(CUPTI_ACTIVITY_KIND_RUNTIME);
}

}  // namespace cotenant::recorder
