#include "scenario/keys/work_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "scenario/keys/step_keys.hpp"
#include "scenario/keys/trace_keys.hpp"
#include "scenario/limits.hpp"
#include "scenario/yaml/quantities.hpp"
#include "scenario/yaml/scalars.hpp"
#include "scenario/yaml/table.hpp"

namespace cotenant::keys {
namespace {

using namespace yaml;

const Table<Stream>& stream_table() {
  static const auto table =
      Table<Stream>("stream",
                    {key<Stream>("priority", &Stream::priority, integer(-100, 0),
                                 "CUDA's number: lower is more urgent. It counts only within a context."),
                     key<Stream>("blocking", &Stream::blocking, boolean(),
                                 "Whether it orders against the NULL stream.")})
          .may_be_blank();
  return table;
}

const Shape& streams_shape() {
  static const Shape shape = dictionary_shape(stream_table().shape(), limits::streams);
  return shape;
}

std::vector<Stream> read_streams(const std::optional<Value>& given) {
  std::vector<Stream> streams = Workload{}.streams;
  if (!given) return streams;
  for (const Value& entry : entries_of(*given, streams_shape())) {
    if (const std::string fault = fault_of_name(entry.key()); !fault.empty()) entry.fail(fault);
    if (entry.key() == streams.front().name)
      entry.fail("the NULL stream is always there; choose another name");
    streams.push_back(stream_table().read(entry));
    streams.back().name = entry.key();
  }
  return streams;
}

template <typename T>
Key<T> request_key() {
  return key<T>("request", request_shape(),
                "The steps of one request. It ends when all its GPU work has ended.");
}

const Shape& traces_shape() {
  constexpr int most_cards = 16;
  static const Shape shape = list_shape(trace_table().shape(), 1, most_cards);
  return shape;
}

template <typename T>
Key<T> workload_key() {
  return key<T>("workload", any_of({trace_table().shape(), traces_shape()}),
                "In place of `request`: a service by its figures, or by a profiler trace. A list has one for "
                "each card.");
}

Work traced_work(const Value& workload) {
  const std::vector<Value> traces =
      workload.is_list() ? items_of(workload, traces_shape()) : std::vector{workload};
  Work work{.trace = trace_table().read(traces.front())};
  for (std::size_t index = 1; index < traces.size(); ++index)
    work.on_other_cards.push_back({.trace = trace_table().read(traces[index])});
  return work;
}

const Table<Work>& size_table() {
  static const auto table =
      Table<Work>("batch size", {key<Work>("size", &Work::batch_size, integer(1, limits::batch_size),
                                           "Requests in the batch.")
                                     .required(),
                                 request_key<Work>(), workload_key<Work>()})
          .one_of({"request", "workload"});
  return table;
}

const Shape& sizes_shape() {
  static const Shape shape = list_shape(size_table().shape(), 1, limits::batch_size);
  return shape;
}

Type<Batching> batching() {
  return Table<Batching>(
             "batching",
             {key<Batching>("max_size", &Batching::max_size, integer(1, limits::batch_size),
                            "A batch leaves when it has this many requests.")
                  .required(),
              key<Batching>("max_delay", &Batching::max_delay, duration(0s, limits::step_time),
                            "A batch also leaves when its oldest request has waited this long and an "
                            "instance is free."),
              key<Batching>(
                  "sizes", sizes_shape(),
                  "The work for batches of these sizes; those between are interpolated. The tenant's own "
                  "`request` or `workload` stands for size 1.")})
      .type();
}

// From the `request` or the `workload` of a tenant or of one of its batch sizes.
std::optional<Work> work_in(const Value& mapping, const std::vector<Stream>& streams) {
  const std::optional<Value> request = mapping.find("request");
  const std::optional<Value> workload = mapping.find("workload");
  if (request && workload) workload->fail("cannot stand beside `request`; give one of the two");
  if (request) return Work{.workload = std::make_shared<const Workload>(read_request(*request, streams))};
  if (workload) return traced_work(*workload);
  return std::nullopt;
}

void read_sizes(Tenant& tenant, const Value& batching, const std::vector<Stream>& streams) {
  const std::optional<Value> sizes = batching.find("sizes");
  if (!sizes) return;
  for (const Value& entry : items_of(*sizes, sizes_shape())) {
    const int size = size_table().read(entry).batch_size;
    if (std::ranges::count(tenant.work, size, &Work::batch_size) > 0) {
      entry.near("size").fail(
          fmt::format("size {} is given twice{}", size,
                      size == 1 ? "; the tenant's own request or workload stands for it" : ""));
    }
    tenant.work.push_back(*work_in(entry, streams));
    tenant.work.back().batch_size = size;
  }
  std::ranges::sort(tenant.work, {}, &Work::batch_size);
  const int largest = tenant.work.back().batch_size;
  if (tenant.work.size() > 1 && tenant.batching.max_size > largest) {
    batching.near("max_size")
        .fail(fmt::format("{} is above the largest of `sizes`, {}; lower it, or add the work for size {}",
                          tenant.batching.max_size, largest, tenant.batching.max_size));
  }
}

}  // namespace

std::vector<Key<Tenant>> work_keys() {
  return {
      key<Tenant>("streams", streams_shape(), "The streams that its steps can name, beside the NULL stream."),
      request_key<Tenant>(), workload_key<Tenant>(),
      key<Tenant>("batching", &Tenant::batching, batching(), "Serve requests in batches.")};
}

void read_work(Tenant& tenant, const Value& mapping) {
  const std::vector<Stream> streams = read_streams(mapping.find("streams"));
  if (std::optional<Work> own = work_in(mapping, streams)) tenant.work.push_back(*std::move(own));
  if (const std::optional<Value> batching = mapping.find("batching")) read_sizes(tenant, *batching, streams);

  if (tenant.work.empty() && !tenant.command && !tenant.llm) {
    mapping.fail("has nothing to do; give it a `request`, a `workload`, an `llm` or a `command`");
  }
  const auto has_steps = [](const Work& work) { return !work.trace; };
  if (streams.size() > 1 && std::ranges::none_of(tenant.work, has_steps)) {
    mapping.near("streams").fail(
        "applies only to the steps of a `request`; a trace or a program brings its own");
  }
}

}  // namespace cotenant::keys
