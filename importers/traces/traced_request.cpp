#include "importers/traces/traced_request.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <map>

namespace cotenant::importers {

std::size_t TracedRequest::kernels() const {
  return std::ranges::count_if(events, &HostEvent::is_kernel);
}

std::size_t TracedRequest::operations() const {
  return std::ranges::count_if(events, [](const HostEvent& event) { return event.operation != nullptr; });
}

Duration TracedRequest::kernel_time() const {
  Duration time{};
  for (const HostEvent& event : events) time += event.is_kernel() ? event.gpu_time : Duration{};
  return time;
}

Interval TracedRequest::on_gpu() const {
  Interval all{Duration::max(), Duration::min()};
  for (const HostEvent& event : events) {
    if (event.operation == nullptr) continue;
    all = {std::min(all.start, event.operation->ran.start), std::max(all.end, event.operation->ran.end)};
  }
  return all;
}

TracedStream TracedRequest::main_stream() const {
  std::map<TracedStream, Duration> busy;
  for (const HostEvent& event : events) {
    if (event.is_kernel()) busy[event.operation->stream] += event.gpu_time;
  }
  return std::ranges::max_element(busy, {}, [](const auto& entry) { return entry.second; })->first;
}

std::vector<std::uint64_t> TracedRequest::kernel_names(std::optional<TracedStream> only_in) const {
  std::vector<std::uint64_t> names;
  for (const HostEvent& event : events) {
    if (!event.is_kernel() || (only_in && event.operation->stream != *only_in)) continue;
    names.push_back(static_cast<std::uint64_t>(event.operation->name));
  }
  return names;
}

std::uint64_t TracedRequest::signature() const {
  std::size_t hash = 0;
  std::size_t graphs = 0;
  for (const HostEvent& event : events) {
    if (event.operation == nullptr) continue;
    std::size_t token = static_cast<std::size_t>(event.operation->name) + 1;
    boost::hash_combine(token, static_cast<int>(event.operation->direction));
    // A graph's branches start in any order.
    if (event.in_graph) {
      graphs += token;
    } else {
      boost::hash_combine(hash, token);
    }
  }
  return hash + graphs;
}

}  // namespace cotenant::importers
