#include "report/result_json.hpp"

#include <array>
#include <nlohmann/json.hpp>
#include <span>

#include "analysis/blocked_calls.hpp"
#include "report/expectations.hpp"
#include "report/seen_figures.hpp"
#include "report/sentences.hpp"

namespace cotenant {
namespace {

constexpr std::size_t slowest_listed = 10;
constexpr std::size_t most_listed_culprits = 32;
constexpr std::array curve_quantiles{0.0,  0.01, 0.05,  0.1,   0.2,   0.3,    0.4,  0.5,
                                     0.6,  0.7,  0.8,   0.85,  0.9,   0.93,   0.95, 0.97,
                                     0.98, 0.99, 0.995, 0.998, 0.999, 0.9999, 1.0};

template <typename Items, typename Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json instant_us(Instant time) {
  return json_us(time - run_start);
}

Json memory_json(const Summary& summary, MemoryUse memory) {
  const auto count = [](std::optional<Bytes> size) { return size ? Json(size->count) : Json(); };
  const SeenMemory seen = seen_memory(summary, memory);
  return {
      {"total", count(seen.total)}, {"contexts", count(seen.contexts)}, {"allocated", count(seen.allocated)}};
}

Json gpu_json(const Origin& origin) {
  return {{"name", origin.gpu},
          {"sm_count", origin.sm_count},
          {"memory_bytes", origin.memory.count > 0 ? Json(origin.memory.count) : Json()},
          {"driver", text_or_null(origin.driver)},
          {"compute_mode", text_or_null(origin.compute_mode)},
          {"throttling", throttling_json(origin)}};
}

Json verdict_json(const Verdict& verdict) {
  Json fields{{"execution", to_string(verdict.execution)},
              {"slice_us", json_us(verdict.slice)},
              {"switch_us", json_us(verdict.context_switch)},
              {"overlap_us", json_us(verdict.overlap)},
              {"busy_us", json_us(verdict.busy)},
              {"context_changes", verdict.context_changes},
              {"mid_kernel_changes", verdict.mid_kernel_changes},
              {"full_slices", verdict.full_slices},
              {"waits", verdict.waits},
              {"interruptions", verdict.interruptions},
              {"text", verdict_sentence(verdict)}};
  if (verdict.execution != Execution::unknown) return fields;
  for (Json& field : fields) {
    if (field.is_number()) field = nullptr;
  }
  return fields;
}

Json latency_json(const Distribution& latency) {
  const auto at = [&](double quantile) {
    return latency.empty() ? Json() : json_us(latency.quantile(quantile));
  };
  return {{"mean", latency.empty() ? Json() : json_us(latency.mean())},
          {"p50", at(0.5)},
          {"p95", at(0.95)},
          {"p99", at(0.99)},
          {"max", at(1)}};
}

Json curve_json(const Distribution& latency) {
  if (latency.empty()) return Json::array();
  return array_of(curve_quantiles, [&](double quantile) {
    return Json{{"quantile", quantile}, {"us", json_us(latency.quantile(quantile))}};
  });
}

Json slo_json(const SloOutcome& slo) {
  const auto bound_json = [](const BoundOutcome& outcome) {
    return Json{{"key", outcome.bound.key},
                {"limit_us", json_us(outcome.bound.limit)},
                {"observed_us", json_us(outcome.observed)},
                {"met", outcome.met},
                {"requests_needed", outcome.requests_needed}};
  };
  const Json throughput = slo.throughput_needed
                              ? Json{{"at_least_rps", *slo.throughput_needed}, {"met", slo.throughput_met}}
                              : Json();
  return {{"latency", array_of(slo.latency, bound_json)}, {"throughput", throughput}};
}

Json blame_json(const Summary& summary, Json head, const Blame& blame) {
  head.update({{"latency_us", json_us(blame.total())},
               {"own_gpu_us", json_us(blame.own_gpu)},
               {"own_host_us", json_us(blame.own_host)},
               {"queue_us", json_us(blame.queue)},
               {"switch_us", json_us(blame.switches)}});
  const Blame::Culprits culprits = blame.culprits(most_listed_culprits);
  head["waiting_for"] = array_of(culprits.named, [&](int tenant) {
    return Json{{"tenant", summary.tenants[tenant].name}, {"us", json_us(blame.tenants[tenant])}};
  });
  if (culprits.others > 0)
    head["waiting_for"].push_back({{"tenant", nullptr}, {"us", json_us(culprits.waiting_for_others)}});
  return head;
}

Json mean_blame_json(const Summary& summary, const MeanBlame& blame) {
  return blame.requests == 0 ? Json() : blame_json(summary, {{"requests", blame.requests}}, blame.mean);
}

Json request_json(const Summary& summary, const BlamedRequest& blamed) {
  const RequestRecord& request = blamed.request;
  return blame_json(summary,
                    {{"replica", summary.replicas[request.replica].id.number},
                     {"instance", request.instance},
                     {"due_us", instant_us(request.due)},
                     {"start_us", instant_us(request.start)},
                     {"end_us", instant_us(request.end)}},
                    blamed.blame);
}

Json alone_json(const Alone& alone) {
  return {{"source", "simulated"},
          {"checked_on_hardware", alone.checked_on_hardware},
          {"requests", alone.requests},
          {"latency_us", {{"p50", json_us(alone.p50)}, {"p99", json_us(alone.p99)}}},
          {"slowdown", {{"p50", alone.p50_slowdown}, {"p99", alone.p99_slowdown}}}};
}

Json tenant_json(const Summary& summary, const TenantSummary& tenant) {
  const auto slowest = std::span(tenant.slowest).first(std::min(tenant.slowest.size(), slowest_listed));
  return {{"name", tenant.name},
          {"status", to_string(tenant.served.status)},
          {"failed_as_expected", failed_as_expected(summary, tenant)},
          {"replicas", tenant.replicas},
          {"requests", tenant.served.latency.count()},
          {"unfinished", tenant.served.unfinished},
          {"throughput_rps", tenant.served.throughput_per_second()},
          {"slo_met", tenant.slo ? Json(tenant.slo->met) : Json()},
          {"latency_us", latency_json(tenant.served.latency)},
          {"overloaded", tenant.served.overloaded},
          {"slo", tenant.slo ? slo_json(*tenant.slo) : Json()},
          {"gpu_share", or_null(tenant.gpu_share)},
          {"cpu_cores", or_null(tenant.cpu_cores)},
          {"peak_memory_bytes", memory_json(summary, tenant.peak_memory)},
          {"alone", tenant.alone ? alone_json(*tenant.alone) : Json()},
          {"blame",
           {{"all", mean_blame_json(summary, tenant.blame)},
            {"slowest", mean_blame_json(summary, tenant.tail_blame)}}},
          {"slowest_requests",
           array_of(slowest, [&](const BlamedRequest& blamed) { return request_json(summary, blamed); })},
          {"latency_curve", curve_json(tenant.served.latency)}};
}

Json failures_json(const Summary& summary) {
  Json failures = Json::array();
  for (const ReplicaSummary& replica : summary.replicas) {
    if (!is_failure(replica.status)) continue;
    failures.push_back({{"tenant", summary.tenants[replica.id.tenant].name},
                        {"replica", replica.id.number},
                        {"status", to_string(replica.status)},
                        {"cause", text_or_null(replica.cause)}});
  }
  return failures;
}

Json blocked_json(const Summary& summary, const BlockedCalls& calls) {
  return {{"tenant", summary.tenants[calls.tenant].name},
          {"call", cuda_name(calls.call)},
          {"cause", to_string(calls.cause)},
          {"kernel", text_or_null(calls.kernel)},
          {"queue_depth", calls.queue_depth},
          {"count", calls.count},
          {"total_us", json_us(calls.total)},
          {"longest_us", json_us(calls.longest)},
          {"longest_at_us", instant_us(calls.longest_at)},
          {"text", blocked_sentence(calls)}};
}

Json starvation_json(const Summary& summary, const Starvation& starvation) {
  return {{"tenant", summary.tenants[starvation.tenant].name},
          {"kernel", starvation.kernel},
          {"count", starvation.count},
          {"first_at_us", instant_us(starvation.time)},
          {"resident_blocks", starvation.resident_blocks},
          {"unplaced_blocks", starvation.unplaced_blocks},
          {"text", starvation_sentence(starvation)}};
}

Json advice_json(const Summary& summary, const Advice& advice) {
  constexpr std::array changes{"fewer-replicas", "mps", "move-neighbour"};
  const bool changes_a_tenant = advice.change != Advice::Change::mps;
  return {{"source", "simulated"},
          {"checked_on_hardware", advice.checked_on_hardware},
          {"tenant", summary.tenants[advice.tenant].name},
          {"change", changes.at(static_cast<std::size_t>(advice.change))},
          {"changed_tenant", changes_a_tenant ? Json(summary.tenants[advice.changed].name) : Json()},
          {"replicas", changes_a_tenant ? Json(advice.replicas) : Json()},
          {"duration_s", to_seconds(advice.simulated)},
          {"requests", advice.requests},
          {"slo", slo_json(advice.outcome)},
          {"meets_every_slo", advice.meets_every_slo},
          {"text", advice_sentence(summary, advice)}};
}

}  // namespace

Json result_json(const Summary& summary) {
  const Origin& origin = summary.origin;
  const bool measured = origin.source == Source::measured;
  const auto each = [&](const auto& items, auto convert) {
    return array_of(items, [&](const auto& item) { return convert(summary, item); });
  };
  Json document = new_document(result_kind);
  document["source"] = source_word(origin.source);
  document["checked_on_hardware"] = measured ? Json() : Json(origin.checked_on_hardware);
  document["unchecked_because"] = text_or_null(summary.unchecked);
  document["headline"] = headline(summary);
  document["scenario"] = summary.scenario;
  document["sharing"] = to_string(summary.sharing);
  document["duration_s"] = to_seconds(summary.duration);
  document["warmup_s"] = to_seconds(summary.warmup);
  document["seed"] = summary.seed;
  document["device"] = origin.device;
  document["gpu"] = gpu_json(origin);
  document["interrupted"] = origin.interrupted;
  document["parts"] = parts_json(summary);
  document["verdict"] = verdict_json(summary.verdict);
  document["tenants"] = each(summary.tenants, tenant_json);
  document["peak_memory_bytes"] = memory_json(summary, summary.peak_memory);
  document["failures"] = failures_json(summary);
  document["blocked_calls"] = each(summary.blocked_calls, blocked_json);
  document["starvation"] = each(summary.starvation, starvation_json);
  document["expectations"] = expectations_json(summary.expectations);
  document["what_if_gpu"] = text_or_null(summary.what_if_gpu);
  document["advice"] = each(summary.advice, advice_json);
  document["lost_records"] = summary.lost_records;
  document["warnings"] = summary.warnings;
  return document;
}

}  // namespace cotenant
