#include "importers/traces/formats/trace_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <limits>

#include "base/error.hpp"
#include "importers/io/limits.hpp"

namespace cotenant::importers {
namespace {

int clamped(double value, int most) {
  return static_cast<int>(std::min<double>(value, most));
}

}  // namespace

bool is_hip_call(std::string_view function) {
  return function.size() > 3 && function.starts_with("hip") && function[3] >= 'A' && function[3] <= 'Z';
}

std::optional<Call::Kind> kind_of_call(std::string_view function) {
  if (is_hip_call(function)) {
    function.remove_prefix(3);
    if (boost::contains(function, "Launch")) return Call::Kind::submit;
  } else if (function.starts_with("cu")) {
    function.remove_prefix(function.starts_with("cuda") ? 4 : 2);
  } else {
    return std::nullopt;
  }
  function = function.substr(0, function.find_first_of("_ "));

  if (function.starts_with("Launch") || function == "GraphLaunch" || function.starts_with("Memset")) {
    return Call::Kind::submit;
  }
  if (function.starts_with("Memcpy"))
    return boost::contains(function, "Async") ? Call::Kind::submit : Call::Kind::synchronous_copy;
  if (function == "Free" || function == "MemFree") return Call::Kind::free_memory;
  if (function == "EventQuery" || function == "StreamQuery") return Call::Kind::query;
  if (function == "DeviceSynchronize" || function == "CtxSynchronize" || function == "ThreadSynchronize") {
    return Call::Kind::sync_device;
  }
  if (function == "StreamSynchronize") return Call::Kind::sync_stream;
  if (function == "EventSynchronize") return Call::Kind::sync_event;
  if (function.starts_with("EventRecord")) return Call::Kind::record_event;
  if (function == "StreamWaitEvent") return Call::Kind::wait_event;
  return std::nullopt;
}

std::string_view without_number(std::string_view name) {
  const std::size_t last_letter = name.find_last_not_of("0123456789");
  if (last_letter == std::string_view::npos || last_letter + 1 == name.size()) return name;
  return name.substr(0, name.find_last_not_of(" #_-:=", last_letter) + 1);
}

void describe_copy(Operation& copy, std::string_view name) {
  copy.kind = Operation::Kind::copy;
  const auto says = [&](auto... words) { return (boost::contains(name, words) || ...); };
  if (says("Hto", "Host-to", "HostToD", "H2D")) {
    copy.direction = CopyDirection::to_device;
  } else if (says("toH", "to-Host", "ToHost", "D2H")) {
    copy.direction = CopyDirection::to_host;
  }
  copy.pageable = says("Pageable");
  copy.between_devices = says("PtoP", "Peer", "P2P");
}

std::optional<Interval> checked_interval(long double start, long double length) {
  constexpr long double latest = 4e18;      // The year 2096, in epoch time.
  constexpr long double longest = 86400e9;  // A day.
  const bool in_range = start > -latest && start < latest && length >= 0 && length <= longest;
  if (!in_range) return std::nullopt;
  const Duration begin{std::llround(start)};
  return Interval{begin, begin + from_nanoseconds(static_cast<double>(length))};
}

void set_geometry(Operation& kernel, double blocks, double threads, double registers, double shared_memory) {
  constexpr int many_waves = 1 << 20;
  kernel.has_grid = blocks >= 1;
  // CUDA's own maxima.
  kernel.blocks = kernel.has_grid ? clamped(blocks, std::numeric_limits<int>::max()) : many_waves;
  if (threads >= 1) kernel.shape.threads = clamped(threads, 1024);
  if (registers >= 1) kernel.shape.registers = clamped(registers, 255);
  kernel.shape.shared_memory = std::min(clamped_bytes(shared_memory), mebibyte);
}

Bytes clamped_bytes(double count) {
  return {count > 0 ? static_cast<std::int64_t>(std::min(count, 1e13)) : 0};
}

void check_record_count(const Trace& trace) {
  const std::size_t records = trace.operations.size() + trace.calls.size() + trace.waits.size() +
                              trace.ranges.size() + trace.stalls.size();
  if (records <= import_limits::trace_records) return;
  throw InputError(
      {.file = trace.file},
      fmt::format("holds more than {} kernels, copies, CUDA calls and ranges, which is the limit; "
                  "a trace of a few hundred requests is enough",
                  import_limits::trace_records));
}

}  // namespace cotenant::importers
