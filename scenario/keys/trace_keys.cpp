#include "scenario/keys/trace_keys.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "scenario/limits.hpp"
#include "scenario/yaml/quantities.hpp"
#include "scenario/yaml/scalars.hpp"

namespace cotenant::keys {
namespace {

using namespace yaml;

void finish_trace(TraceSource& source, const Value& mapping) {
  using enum TraceSource::Split;
  source.where = mapping.near("trace").where();
  if (!source.range.empty() && source.split != automatic && source.split != nvtx) {
    mapping.near("range").fail("applies only to `split: nvtx`");
  }
}

Key<TraceSource> solo_latency_key() {
  const Type<std::size_t> traced = word_among({"traced"});
  return key<TraceSource>("solo_latency", unread(any_of({solo_latency().shape, traced.shape})),
                          "The median latency of one request alone on the GPU, without a profiler. `traced` "
                          "keeps the trace's own "
                          "times. Needed where the host's time matters.",
                          [](TraceSource& source, const Value& value) {
                            source.keeps_traced_pace = boost::algorithm::iequals(value.text(), "traced");
                            if (!source.keeps_traced_pace) source.solo_latency = solo_latency().read(value);
                          });
}

}  // namespace

Type<Duration> solo_latency() {
  return duration(1us, limits::step_time);
}

Type<int> traced_device() {
  return integer(0, 1023);
}

Type<TraceSource::Split> trace_split() {
  using enum TraceSource::Split;
  return choice<TraceSource::Split>(
      {{"auto", automatic}, {"step", step}, {"nvtx", nvtx}, {"sync", sync}, {"none", none}});
}

const Table<TraceSource>& trace_table() {
  using T = TraceSource;
  static const auto table =
      Table<T>(
          "workload",
          {key<T>("trace", &T::file, path(), "A profiler trace, or a recording, of it alone.").required(),
           solo_latency_key(), key<T>("device", &T::device, traced_device(), "Which GPU of the trace."),
           key<T>("split", &T::split, trace_split(),
                  "What divides the trace into requests: ProfilerSteps, NVTX ranges, synchronisations or "
                  "nothing."),
           key<T>("range", &T::range, name(), "The NVTX range or annotation that marks a request.")})
          .shorthand("trace")
          .finish(finish_trace);
  return table;
}

}  // namespace cotenant::keys
