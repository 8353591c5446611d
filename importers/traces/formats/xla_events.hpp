#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "importers/traces/formats/chrome_event.hpp"
#include "importers/traces/trace.hpp"

namespace cotenant::importers {

// The .trace.json.gz of XLA's profiler, which JAX and TensorFlow use. Its events have no category: what one
// is follows from the names of its process and thread, which come first in the file.
class XlaEvents {
 public:
  explicit XlaEvents(Trace& trace) : trace_(&trace) {}

  // Takes any trace's metadata events.
  void name_track(const ChromeEvent& event);
  [[nodiscard]] bool wrote(const ChromeEvent& event) const;
  void add(const ChromeEvent& event, Interval times);

 private:
  void add_operation(const ChromeEvent& event, Interval ran, int device);
  void add_host_event(const ChromeEvent& event, Interval took);

  Trace* trace_;
  bool is_xla_ = false;
  std::map<std::int32_t, int> gpus_;  // By `pid`.
  // Tracks that show the streams' work again, as "XLA Ops" and "Steps" do. By `pid` and `tid`.
  std::set<std::pair<std::int32_t, std::int32_t>> summaries_;
};

}  // namespace cotenant::importers
