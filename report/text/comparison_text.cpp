#include <fmt/core.h>

#include "base/printable.hpp"
#include "base/readable.hpp"
#include "report/text/table.hpp"
#include "report/text/terminal.hpp"
#include "results/comparison_words.hpp"

namespace cotenant::report {
namespace {

enum class Unit { count, microseconds, per_second, share, cores };

std::string figure_text(Unit unit, std::optional<double> value) {
  if (!value) return "-";
  switch (unit) {
    case Unit::microseconds:
      return readable(from_microseconds(*value));
    case Unit::per_second:
      return fmt::format("{:.1f}/s", *value);
    case Unit::share:
      return fmt::format("{:.1f}%", 100 * *value);
    case Unit::cores:
      return fmt::format("{:.2f}", *value);
    case Unit::count:
      break;
  }
  return fmt::format("{:.0f}", *value);
}

void add_figure(Table& table, const char* label, Unit unit, const results::FigurePair& pair) {
  std::vector<Cell> row{"", label, figure_text(unit, pair.a), figure_text(unit, pair.b)};
  if (const double difference = pair.difference.value_or(0); difference != 0) {
    row.emplace_back((difference > 0 ? "+" : "") + figure_text(unit, difference));
    if (pair.change) row.emplace_back(fmt::format("{:+.1f}%", 100 * *pair.change));
  }
  table.add_row(std::move(row));
}

std::vector<Cell> side_row(const results::ComparedResult& result) {
  const std::string unchecked = result.checked_on_hardware == false ? ", not checked on hardware" : "";
  std::string setup = fmt::format("{}, {}, {}", result.scenario, to_string(result.sharing), result.gpu);
  for (const std::string& condition : result.conditions.written.value_or(results::Texts{}))
    setup += "; " + condition;
  return {{*result.label.written, Tone::strong},
          result.path,
          {result.source + unchecked, result.source == "measured" ? Tone::strong : Tone::caution},
          setup};
}

Cell status_cell(const std::optional<std::string>& status, std::optional<bool> slo_met) {
  if (!status) return "absent";
  if (status != "ok") return {*status, Tone::bad};
  if (!slo_met) return "no SLO";
  return *slo_met ? Cell("SLO met", Tone::good) : Cell("SLO MISSED", Tone::bad);
}

void add_error(Table& table, const char* label,
               const results::Added<results::Pair<std::optional<double>>>& error) {
  if (error.written && (error.written->a || error.written->b))
    add_figure(table, label, Unit::share, {error.written->a, error.written->b});
}

void add_tenant(Table& table, const results::ComparedTenant& tenant) {
  table.add_row({});
  table.add_row({{tenant.name, Tone::strong},
                 "outcome",
                 status_cell(tenant.status.a, tenant.slo_met.a),
                 status_cell(tenant.status.b, tenant.slo_met.b)});
  add_figure(table, "replicas", Unit::count, tenant.replicas);
  add_figure(table, "requests", Unit::count, tenant.requests);
  add_figure(table, "unfinished", Unit::count, tenant.unfinished);
  add_figure(table, "throughput", Unit::per_second, tenant.throughput_rps);
  add_figure(table, "mean", Unit::microseconds, tenant.mean_us);
  add_figure(table, "p50", Unit::microseconds, tenant.p50_us);
  add_figure(table, "p95", Unit::microseconds, tenant.p95_us);
  add_figure(table, "p99", Unit::microseconds, tenant.p99_us);
  add_figure(table, "max", Unit::microseconds, tenant.max_us);
  add_error(table, "model error", tenant.model_error);
  add_error(table, "model error, p95 and up", tenant.tail_model_error);
  add_figure(table, "GPU share", Unit::share, tenant.gpu_share);
  add_figure(table, "CPU cores", Unit::cores, tenant.cpu_cores);
}

}  // namespace

std::string comparison_text(const results::ComparisonDocument& comparison, Palette palette) {
  Table sides(std::vector<Column>(4, {.align = Align::left}));
  sides.add_row(side_row(comparison.a));
  sides.add_row(side_row(comparison.b));

  Table figures({{"", Align::left},
                 {"", Align::left},
                 {*comparison.a.label.written},
                 {*comparison.b.label.written},
                 {"difference"},
                 {"change"}});
  const auto& [execution, slice, context_switch, overlap] = comparison.verdict;
  figures.add_row({{"GPU", Tone::strong},
                   "replicas",
                   results::execution_words(execution.a),
                   results::execution_words(execution.b)});
  add_figure(figures, "time slice", Unit::microseconds, slice);
  add_figure(figures, "switch", Unit::microseconds, context_switch);
  add_figure(figures, "side by side", Unit::microseconds, overlap);
  for (const results::ComparedTenant& tenant : comparison.tenants) add_tenant(figures, tenant);
  const std::vector<results::ComparedProblem>& problems = *comparison.problems.written;
  std::string answer = palette.paint(problems.empty() ? Tone::strong : Tone::bad, comparison.headline) + "\n";
  for (const results::ComparedProblem& problem : problems)
    answer += fmt::format("  {} {}\n", palette.paint(Tone::strong, problem.tenant), printable(problem.text));
  return fmt::format("{}\n{}\n{}", answer, sides.render(palette), figures.render(palette));
}

}  // namespace cotenant::report
