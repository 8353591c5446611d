#include "report/seen_figures.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/readable.hpp"

namespace cotenant {
namespace {

Json traced_part_json(const Summary& summary, const TracedPart& part) {
  Json tenants = Json::array();
  for (std::size_t index = 0; index < part.medians.size(); ++index)
    tenants.push_back({{"name", summary.tenants[index].name}, {"p50_us", json_us(part.medians[index])}});
  return {{"duration_s", to_seconds(part.duration)},
          {"fields",
           {"verdict", "gpu_share", "blame", "slowest_requests", "peak_memory_bytes", "blocked_calls",
            "starvation"}},
          {"tenants", tenants}};
}

}  // namespace

SeenMemory seen_memory(const Summary& summary, MemoryUse memory) {
  if (summary.origin.programs == ProgramWatch::untraced && !summary.traced_part) return {};
  if (!summary.origin.contexts_known) return {.allocated = memory.allocated};
  return {.total = memory.total(), .contexts = memory.contexts, .allocated = memory.allocated};
}

std::string parts_sentence(const Summary& summary) {
  if (summary.origin.programs != ProgramWatch::untraced) return "";
  const std::string first = "Latencies, throughput, SLOs and CPU cores were measured without tracing. ";
  if (!summary.traced_part) return first + "There is no traced part, and so no verdict, blame or memory.";
  return first + fmt::format(
                     "The verdict, GPU shares, memory, blame and timeline come from a second part of {}, in "
                     "which the programs were traced and may have been slower.",
                     readable(summary.traced_part->duration));
}

Json parts_json(const Summary& summary) {
  if (summary.origin.programs != ProgramWatch::untraced) return {};
  return {{"untraced",
           {{"duration_s", to_seconds(summary.duration)},
            {"fields",
             {"status", "requests", "unfinished", "throughput_rps", "latency_us", "latency_curve", "slo",
              "slo_met", "overloaded", "cpu_cores", "failures"}}}},
          {"traced", summary.traced_part ? traced_part_json(summary, *summary.traced_part) : Json()},
          {"text", parts_sentence(summary)}};
}

Json throttling_json(const Origin& origin) {
  return origin.throttling_known ? Json(origin.throttling) : Json();
}

}  // namespace cotenant
