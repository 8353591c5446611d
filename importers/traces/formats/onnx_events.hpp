#pragma once

#include <deque>
#include <optional>

#include "importers/traces/formats/chrome_event.hpp"
#include "importers/traces/trace.hpp"

namespace cotenant::importers {

// An ONNX Runtime profile. It shows no CUDA calls, but lists each kernel after the graph node that launched
// it, and a run ends when its results are there; the calls are made up from that.
class OnnxEvents {
 public:
  explicit OnnxEvents(Trace& trace) : trace_(&trace) {}

  static bool wrote(const ChromeEvent& event);
  void add(const ChromeEvent& event, Interval times);
  // After the last event.
  void finish();

 private:
  struct Launched {
    Operation* operation = nullptr;
    std::optional<Interval> node;
  };

  void add_operation(const ChromeEvent& event, Interval ran);

  Trace* trace_;
  std::optional<Interval> node_;  // The last one listed in the current run.
  std::deque<Launched> launched_;
};

}  // namespace cotenant::importers
