#include "importers/traces/formats/xla_events.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <charconv>

namespace cotenant::importers {
namespace {

// From "regs:32 static_shared:0 grid:132,1,1 block:256,1,1": the product of the numbers after `label`, or 0.
double product_after(std::string_view label, std::string_view text) {
  const std::size_t found = text.find(label);
  if (found == std::string_view::npos) return 0;
  text.remove_prefix(found + label.size());
  for (double product = 1;; text.remove_prefix(1)) {
    std::uint64_t number = 0;
    text.remove_prefix(std::from_chars(text.begin(), text.end(), number).ptr - text.begin());
    product *= static_cast<double>(number);
    if (!text.starts_with(',')) return product;
  }
}

}  // namespace

void XlaEvents::name_track(const ChromeEvent& event) {
  constexpr std::string_view gpu = "/device:GPU:";
  const std::string_view name = event.detail;
  const std::int32_t process = event.identifier(ChromeEvent::pid);
  if (event.title == "thread_name" && !name.starts_with("Stream")) {
    summaries_.emplace(process, event.identifier(ChromeEvent::tid));
  }
  if (event.title != "process_name") return;
  if (const std::size_t found = name.find(gpu); found != std::string_view::npos) {
    std::from_chars(name.begin() + found + gpu.size(), name.end(), gpus_[process]);
  } else if (!boost::contains(name, "/host:CPU")) {
    return;
  }
  is_xla_ = true;
  trace_->format = "JAX or TensorFlow profile";
  trace_->omits_waits = true;
  trace_->advice_without_kernels =
      "Either the program ran on the CPU or a TPU, or the profiler could not load CUPTI, which its log "
      "then says";
}

bool XlaEvents::wrote(const ChromeEvent& event) const {
  return is_xla_ && event.phase == "X" && event.has(ChromeEvent::dur);
}

void XlaEvents::add(const ChromeEvent& event, Interval times) {
  const auto gpu = gpus_.find(event.identifier(ChromeEvent::pid));
  if (gpu == gpus_.end()) {
    add_host_event(event, times);
  } else if (!summaries_.contains({gpu->first, event.identifier(ChromeEvent::tid)})) {
    add_operation(event, times, gpu->second);
  }
}

void XlaEvents::add_operation(const ChromeEvent& event, Interval ran, int device) {
  const std::string_view detail = event.detail;
  // Allocations and the profiler's own overhead are on the streams too.
  if (event.title.starts_with("Memory") || (!event.has(ChromeEvent::correlation) && detail.empty())) return;
  Operation& operation =
      trace_->operations.emplace_back(Operation{.ran = ran,
                                                .device = device,
                                                .stream = event.unsigned_id(ChromeEvent::tid),
                                                .correlation = event.unsigned_id(ChromeEvent::correlation)});
  if (event.title.starts_with("Memcpy")) {
    describe_copy(operation, event.title);
    operation.size = clamped_bytes(product_after("size:", detail));
    operation.pageable = boost::contains(detail, ":pageable");
  } else if (event.title.starts_with("Memset")) {
    operation.kind = Operation::Kind::memset;
  } else {
    operation.name = trace_->names.intern(event.title);
    const double shared = product_after("static_shared:", detail) + product_after("dynamic_shared:", detail) +
                          product_after("shm:", detail);
    set_geometry(operation, product_after("grid:", detail), product_after("block:", detail),
                 product_after("regs:", detail), shared);
  }
}

void XlaEvents::add_host_event(const ChromeEvent& event, Interval took) {
  const std::string& title = event.title;
  if (event.has(ChromeEvent::correlation)) {
    trace_->on_amd = trace_->on_amd || is_hip_call(title);
    // A launch may be named after its kernel.
    trace_->calls.push_back({took, unnamed_process, event.unsigned_id(ChromeEvent::correlation),
                             kind_of_call(title).value_or(Call::Kind::submit)});
    return;
  }
  // Python's frames begin with a dollar, and the runtime's own ranges are named after its C++ methods.
  if (title.starts_with('$') || boost::contains(title, "::")) return;
  if (event.has(ChromeEvent::step_number)) trace_->request_range = without_number(title);
  trace_->ranges.push_back(
      {took, trace_->names.intern(title), unnamed_process, event.identifier(ChromeEvent::tid)});
}

}  // namespace cotenant::importers
