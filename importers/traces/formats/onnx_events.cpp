#include "importers/traces/formats/onnx_events.hpp"

#include <algorithm>
#include <vector>

namespace cotenant::importers {
namespace {

constexpr std::string_view onnx_run = "model_run";

}  // namespace

// Old PyTorch traces have a category "Kernel" too, with the device as its `pid`.
bool OnnxEvents::wrote(const ChromeEvent& event) {
  const std::string_view category = event.category;
  return category == "Session" || category == "Node" ||
         (category == "Kernel" && event[ChromeEvent::pid] == -1);
}

void OnnxEvents::add(const ChromeEvent& event, Interval times) {
  if (trace_->request_range.empty()) {
    trace_->format = "ONNX Runtime profile";
    trace_->request_range = onnx_run;
    trace_->advice_without_kernels =
        "ONNX Runtime lists them only if it was built with --enable_cuda_profiling and runs the model on "
        "the GPU. With any other build, trace the service with nsys profile --trace=cuda,nvtx";
  }
  if (event.category == "Kernel") {
    add_operation(event, times);
  } else if (event.category == "Node") {
    node_ = times;
    if (event.detail.starts_with("ROCM") || event.detail.starts_with("MIGraphX")) trace_->on_amd = true;
  } else if (event.title == onnx_run) {
    node_.reset();
    trace_->ranges.push_back(
        {times, trace_->names.intern(event.title), unnamed_process, event.identifier(ChromeEvent::tid)});
  }
}

// Copies are listed as kernels, with no size.
void OnnxEvents::add_operation(const ChromeEvent& event, Interval ran) {
  Operation& operation = trace_->operations.emplace_back(
      Operation{.ran = ran, .stream = event.unsigned_id(ChromeEvent::stream)});
  if (event.title.starts_with("Memcpy") && event[ChromeEvent::grid] < 1) {
    describe_copy(operation, event.title);
  } else {
    operation.name = trace_->names.intern(event.title);
    set_geometry(operation, event[ChromeEvent::grid], event[ChromeEvent::block], 0, 0);
  }
  launched_.push_back({&operation, node_});
}

void OnnxEvents::finish() {
  if (launched_.empty()) return;
  std::ranges::stable_sort(launched_, {}, [](const Launched& entry) { return entry.operation->ran.start; });
  std::vector<Interval> runs;
  runs.reserve(trace_->ranges.size());
  for (const Range& range : trace_->ranges) runs.push_back(range.open);
  std::ranges::sort(runs, {}, &Interval::end);

  auto run = runs.begin();
  Correlation correlation = uncorrelated;
  Duration host = launched_.front().operation->ran.start;  // When the last call returned.
  if (!runs.empty()) host = std::min(host, runs.front().start);
  Duration gpu_done = host;
  const auto end_runs_by = [&](Duration time) {
    for (; run != runs.end() && run->end <= time; ++run) {
      const Interval waited{host, std::min(gpu_done, run->end)};
      if (waited.start < waited.end) {
        trace_->calls.push_back({waited, unnamed_process, ++correlation, Call::Kind::sync_stream});
      }
      host = std::max(host, run->end);
    }
  };
  for (const auto& [operation, node] : launched_) {
    const Interval ran = operation->ran;
    // The copies of a run's inputs and outputs belong to no node.
    const Duration called = node ? std::min(node->end, ran.start) : ran.start;
    end_runs_by(called);
    Call call{.took = {std::max(host, called), std::max(host, called)}, .correlation = ++correlation};
    if (operation->direction == CopyDirection::to_host) {
      const Duration idle = std::max(ran.start - gpu_done, Duration{});
      call.took = {std::min(host + idle, call.took.end), std::max(host, ran.end)};
      call.kind = Call::Kind::synchronous_copy;
    }
    operation->correlation = call.correlation;
    trace_->calls.push_back(call);
    host = call.took.end;
    gpu_done = std::max(gpu_done, ran.end);
  }
  end_runs_by(Duration::max());
}

}  // namespace cotenant::importers
