#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenario/keys/kernel_keys.hpp"
#include "scenario/workload.hpp"

namespace cotenant::keys {

// Collects the steps of one request, and turns the names in them into indices.
class RequestBuilder {
 public:
  // The first of `streams` is the NULL stream. They must outlive the builder.
  explicit RequestBuilder(const std::vector<Stream>& streams) : streams_(&streams) {}

  void add(Step step) { request_.push_back(std::move(step)); }
  void add(const KernelStep& step) { append_kernel(request_, stream(step.stream), step); }

  [[nodiscard]] StreamIndex stream(const Reference& name) const;
  EventIndex event_to_record(const yaml::Value& name);
  [[nodiscard]] EventIndex recorded_event(const yaml::Value& name) const;
  BufferIndex buffer_to_allocate(const Reference& name);
  // The `alloc` may stand further down: a request can free what the one before it allocated.
  BufferIndex buffer_to_free(const yaml::Value& name);

  Workload finish() &&;

 private:
  BufferIndex buffer(const std::string& name);

  const std::vector<Stream>* streams_;
  StepList request_;
  std::map<std::string, EventIndex> events_;
  std::map<std::string, BufferIndex> buffers_;
  std::map<std::string, BufferIndex> allocated_;
  int buffer_count_ = 0;
  std::vector<yaml::Value> freed_;
};

}  // namespace cotenant::keys
