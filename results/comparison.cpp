#include "results/comparison.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "results/comparison_words.hpp"

namespace cotenant::results {
namespace {

FigurePair paired(Maybe<double> a, Maybe<double> b) {
  if (!a || !b) return {a, b};
  return {a, b, *b - *a, *a == 0 ? Maybe<double>() : *b / *a - 1};
}

Maybe<double> in_microseconds(Maybe<Duration> duration) {
  return duration ? Maybe<double>(to_microseconds(*duration)) : std::nullopt;
}

// Either may be null.
ComparedTenant compared_tenant(const TenantEntry* a, const TenantEntry* b) {
  const auto both = [&](auto get) {
    using Value = decltype(get(*a));
    return Pair<Value>{a ? get(*a) : Value(), b ? get(*b) : Value()};
  };
  const auto figure = [&](auto get) {
    const auto values = both([&](const TenantEntry& tenant) { return Maybe<double>(get(tenant)); });
    return paired(values.a, values.b);
  };
  const auto latency = [&](Figure<Duration> PercentilesEntry::* member) {
    return figure([&](const auto& tenant) { return in_microseconds(tenant.served.latency_us.*member); });
  };
  const auto error = [&](Added<Figure<double>> TenantEntry::* member) {
    return both([&](const TenantEntry& tenant) {
      return Maybe<double>((tenant.*member).written.value_or(Figure<double>()));
    });
  };
  return {.name = (a ? a : b)->name,
          .status = both([](const auto& tenant) { return unless_empty(tenant.status); }),
          .slo_met = both([](const auto& tenant) { return tenant.served.slo_met; }),
          .replicas = figure([](const auto& tenant) { return tenant.replicas; }),
          .requests = figure([](const auto& tenant) { return tenant.served.requests; }),
          .unfinished = figure([](const auto& tenant) { return tenant.served.unfinished; }),
          .throughput_rps = figure([](const auto& tenant) { return tenant.served.throughput_rps; }),
          .mean_us = latency(&PercentilesEntry::mean),
          .p50_us = latency(&PercentilesEntry::p50),
          .p95_us = latency(&PercentilesEntry::p95),
          .p99_us = latency(&PercentilesEntry::p99),
          .max_us = latency(&PercentilesEntry::max),
          .model_error = {error(&TenantEntry::model_error)},
          .tail_model_error = {error(&TenantEntry::tail_model_error)},
          .gpu_share = figure([](const auto& tenant) { return tenant.gpu_share; }),
          .cpu_cores = figure([](const auto& tenant) { return tenant.cpu_cores; })};
}

std::vector<ComparedTenant> matched(const std::vector<TenantEntry>& a, const std::vector<TenantEntry>& b) {
  std::vector<Pair<const TenantEntry*>> pairs;
  std::map<std::string, std::size_t> places;
  for (const auto* side : {&a, &b}) {
    for (const TenantEntry& tenant : *side) {
      const auto [place, is_new] = places.emplace(tenant.name, pairs.size());
      if (is_new) pairs.emplace_back();
      (side == &a && is_new ? pairs[place->second].a : pairs[place->second].b) = &tenant;
    }
  }
  return entries_of(pairs, [](auto pair) { return compared_tenant(pair.a, pair.b); });
}

ComparedVerdict compared_verdict(const ResultDocument& a, const ResultDocument& b) {
  // Release 0.1.0 stored the gap between two kernels of a shared context as a switch.
  const auto of_turns = [](const ResultDocument& result, Maybe<Duration> duration) {
    const bool takes_turns = !mode_of(result.sharing).has_server && !mode_of(result.sharing).shares_process;
    return takes_turns ? in_microseconds(duration) : std::nullopt;
  };
  return {.execution = {a.verdict.execution, b.verdict.execution},
          .slice_us = paired(of_turns(a, a.verdict.slice_us), of_turns(b, b.verdict.slice_us)),
          .switch_us = paired(of_turns(a, a.verdict.switch_us), of_turns(b, b.verdict.switch_us)),
          .overlap_us = paired(in_microseconds(a.verdict.overlap_us), in_microseconds(b.verdict.overlap_us))};
}

Texts comparison_warnings(const ComparisonDocument& comparison, const ResultDocument& a,
                          const ResultDocument& b) {
  const Pair<Text> labels{*comparison.a.label.written, *comparison.b.label.written};
  Texts warnings;
  if (a.duration_s != b.duration_s) {
    warnings.push_back(fmt::format(
        "one run lasted {:g} s ({}) and the other {:g} s ({}), so their counts and maxima are not comparable",
        a.duration_s, labels.a, b.duration_s, labels.b));
  }
  for (const auto& [label, result, other] : {std::tuple{labels.a, &a, &b}, std::tuple{labels.b, &b, &a}}) {
    if (result->interrupted) warnings.push_back(fmt::format("{}: the run was interrupted", label));
    const std::set<Text> others(other->warnings.begin(), other->warnings.end());
    for (const Text& warning : result->warnings) {
      const bool in_both = others.contains(warning);
      if (!in_both || result == &a)
        warnings.push_back(fmt::format("{}: {}", in_both ? "both runs" : label, warning));
    }
  }
  return warnings;
}

ComparedResult compared_result(const ResultDocument& result, const Text& path) {
  return {path,           result.scenario,   result.source,      result.checked_on_hardware, result.gpu.name,
          result.sharing, result.duration_s, result.interrupted, result.conditions};
}

}  // namespace

ComparisonDocument compare(const ResultDocument& a, const ResultDocument& b, const Pair<Text>& paths) {
  ComparisonDocument comparison{.a = compared_result(a, paths.a),
                                .b = compared_result(b, paths.b),
                                .verdict = compared_verdict(a, b),
                                .tenants = matched(a.tenants, b.tenants)};
  add_words(comparison, a, b);
  comparison.warnings = comparison_warnings(comparison, a, b);
  return comparison;
}

}  // namespace cotenant::results
