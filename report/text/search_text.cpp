#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/readable.hpp"
#include "report/text/terminal.hpp"
#include "report/text/trial_text.hpp"

// The answer of `size`.
namespace cotenant::report {
namespace {

const char* varied_heading(const planning::Sizing& sizing) {
  return sizing.question.varied == planning::SizingQuestion::Varied::rate ? "rate" : "replicas";
}

// The nearest latency bound as a bar, with the limit in the middle.
std::string bar_of(const planning::Trial& trial) {
  const auto nearest = nearest_bound(trial);
  if (!nearest) return "";
  constexpr int to_limit = 10;
  const double length = std::min(nearest->estimate->share(), 2.0) * to_limit;
  std::string bar;
  for (int cell = 0; cell < 2 * to_limit; ++cell) {
    if (cell == to_limit) bar += "│";
    bar += cell < length ? "█" : cell < to_limit ? " " : "";
  }
  return bar;
}

// A long curve shows its start, a sample of its middle, and everything around the limit.
bool is_shown(const planning::Sizing& sizing, std::size_t index) {
  constexpr std::size_t rows = 12;
  const std::size_t stride = (sizing.curve.size() + rows - 1) / rows;
  const auto near = [&](std::optional<std::size_t> point) {
    return point && index + 1 >= *point && index <= *point + 2;
  };
  return index == 0 || (index + 1) % stride == 0 || index + 1 == sizing.curve.size() || near(sizing.answer) ||
         near(sizing.first_fit()) || index == sizing.recommended();
}

std::vector<Cell> figures_of(const planning::Sizing& sizing, const planning::Trial& trial) {
  const auto tenant = std::ranges::find(trial.tenants, sizing.tenant().name, &planning::TenantTrial::name);
  if (tenant == trial.tenants.end() || !tenant->latency || trial.lost_a_replica()) return {"-", "-", "-"};
  // The worst mix of a large node has any number of its replicas.
  const std::string mix = sizing.question.gpus_per_node > 1 ? fmt::format(" by {}", tenant->replicas) : "";
  return {readable(tenant->latency->p50), readable(tenant->latency->p99),
          fmt::format("{:.1f}{}", tenant->throughput_per_second.value, mix)};
}

std::string curve_table(const planning::Sizing& sizing, Palette palette) {
  const bool bounded = std::ranges::any_of(sizing.curve, [](const planning::SizingPoint& point) {
    return nearest_bound(point.trial).has_value();
  });
  std::vector<Column> columns{{varied_heading(sizing)}, {"p50"}, {"p99"}, {"per s"}, {"memory"}};
  if (bounded) columns.insert(columns.end(), {{"nearest SLO", Align::left}, {"", Align::left}});
  columns.push_back({"", Align::left});
  Table table(std::move(columns));
  for (std::size_t index = 0; index < sizing.curve.size(); ++index) {
    if (!is_shown(sizing, index)) continue;
    const planning::Trial& trial = sizing.curve[index].trial;
    const Cell outcome = outcome_cell(trial);
    std::vector<Cell> row = figures_of(sizing, trial);
    row.insert(row.begin(), {results::amount_text(sizing, index),
                             index == sizing.recommended() ? Tone::strong : Tone::plain});
    row.emplace_back(trial.tenants.empty() || trial.lost_a_replica() ? "-" : readable(trial.memory));
    if (bounded)
      row.insert(row.end(), {nearest_bound_text(trial, sizing.question.scenario.tenants.size() > 1, true),
                             {bar_of(trial), outcome.tone}});
    row.push_back(outcome);
    table.add_row(std::move(row));
  }
  return table.render(palette);
}

std::vector<Cell> answer_cells(const planning::ModeSizing& mode, bool optimistic) {
  const planning::Sizing& sizing = mode.sizing;
  const Tone tone = mode.best ? Tone::strong : Tone::plain;
  const std::string most = results::amount_text(sizing, sizing.answer);
  if (!sizing.question.seeks_fewest()) {
    return {{most, tone},
            fmt::format("{} to {}", results::amount_text(sizing, sizing.cautious),
                        results::amount_text(sizing, sizing.hopeful))};
  }
  const auto [replicas, margin] = results::to_deploy(sizing, optimistic);
  if (!replicas) return {"none fits", "-"};
  return {{fmt::format("{}{}", *replicas, margin == "missed" ? ", marginal" : ""), tone},
          sizing.first_fit() == sizing.answer
              ? most
              : fmt::format("{} to {}", sizing.replicas_at(sizing.first_fit()), most)};
}

// The best first.
std::string modes_table(const results::SizingReport& report, Palette palette) {
  const planning::ModeComparison& comparison = *report.comparison;
  const bool fewest = report.sizing.question.seeks_fewest();
  Table table({{"GPU", Align::left},
               {"mode", Align::left},
               {fewest ? "deploy" : varied_heading(report.sizing)},
               {fewest ? "carry it" : "interval"},
               {"limited by", Align::left},
               {"does not isolate", Align::left},
               {"on hardware", Align::left},
               {"", Align::left}});
  auto modes = results::entries_of(comparison.modes, [](const planning::ModeSizing& mode) { return &mode; });
  std::ranges::stable_sort(modes, std::greater{},
                           [](const auto* mode) { return planning::merit_of(mode->sizing); });
  for (const planning::ModeSizing* mode : modes) {
    const planning::Sizing& sizing = mode->sizing;
    const std::vector<std::string> shared =
        results::not_isolated(sizing.question.scenario.sharing, sizing.question.conditions.platform);
    std::vector<Cell> row = answer_cells(*mode, report.optimistic);
    row.insert(row.begin(), {sizing.question.scenario.gpu->id +
                                 (mode->slowdown ? fmt::format("={:g}", *mode->slowdown) : ""),
                             results::mode_name(sizing)});
    row.insert(row.end(), {sizing.capped ? "the search" : std::string(to_string(sizing.limit->limit)),
                           shared.empty() ? "-" : fmt::format("{}", fmt::join(shared, ", ")),
                           sizing.model_error.unchecked.empty() ? Cell("validated")
                                                                : Cell("not validated", Tone::caution),
                           {mode->tied   ? "tied for best"
                            : mode->best ? "best"
                                         : "",
                            Tone::good}});
    table.add_row(std::move(row));
  }
  std::string text = "\n" + palette.paint(Tone::strong, "Sharing modes") + "\n" + table.render(palette);
  text += "  " + palette.paint(Tone::caution, results::overlap_caveat) + "\n";
  for (const planning::LeftOutMode& mode : comparison.left_out) {
    text += "  " +
            palette.paint(Tone::faint, fmt::format("Left out on {}, under {}: {}.", mode.gpu,
                                                   to_string(mode.sharing), mode.reason)) +
            "\n";
  }
  return text;
}

std::string verification_table(const planning::Sizing& sizing, const planning::Verification& verification,
                               Palette palette) {
  Table table({{varied_heading(sizing)},
               {"", Align::left},
               {"p50"},
               {"p99"},
               {"per s"},
               {"nearest SLO", Align::left},
               {"", Align::left}});
  const auto add = [&](const std::string& amount, const char* source, const planning::Trial& trial) {
    std::vector<Cell> row = figures_of(sizing, trial);
    row.insert(row.begin(), {amount, source});
    row.insert(row.end(), {nearest_bound_text(trial, sizing.question.scenario.tenants.size() > 1, false),
                           outcome_cell(trial)});
    table.add_row(std::move(row));
  };
  for (const planning::VerifiedPoint& run : verification.points) {
    add(results::amount_text(sizing, run.point), "predicted", sizing.curve[run.point].trial);
    add("", verification.origin.source == Source::measured ? "measured" : "virtual", run.trial);
  }
  const Tone tone =
      verification.outcome == planning::Verification::Outcome::fewer_fit ? Tone::bad : Tone::strong;
  return "\n" + palette.paint(tone, results::verification_sentence(sizing, verification)) + "\n" +
         table.render(palette);
}

// For the point to deploy, or else for the one that came nearest.
std::string sizing_windows(const results::SizingReport& report, Palette palette) {
  const std::vector<planning::SizingPoint>& curve = report.sizing.curve;
  if (curve.empty()) return "";
  const auto nearest = std::ranges::min_element(curve, {}, [](const planning::SizingPoint& point) {
    return std::tuple(point.trial.tenants.empty(), point.trial.on_stretches, point.trial.pressure);
  });
  return windows_table({{"", report.deployed() ? &curve[*report.deployed()].trial : &nearest->trial}},
                       palette);
}

}  // namespace

std::string sizing_text(const results::SizingReport& report, Palette palette) {
  const planning::Sizing& sizing = report.sizing;
  const Scenario& scenario = sizing.question.scenario;
  const planning::Conditions& conditions = sizing.question.conditions;
  const int gpus = sizing.question.gpus_per_node;
  const std::string basis =
      scenario.gpu->name +
      (scenario.slowdown ? fmt::format(", kernel slowdown {:g}×", *scenario.slowdown) : "") +
      conditions_text(conditions.platform, conditions.headroom) +
      (gpus > 1 ? fmt::format(", {} GPUs a node", gpus) : "");
  std::string text = fmt::format("{}: {}\n{}\n\n", palette.paint(Tone::strong, scenario.name),
                                 palette.paint(Tone::plain, results::mode_name(sizing)),
                                 palette.paint(Tone::caution, "Simulated: " + basis));
  if (report.comparison) {
    text += fmt::format("{}\n{}\nUnder {}, the scenario's own mode:\n",
                        palette.paint(Tone::strong, results::modes_sentence(report)),
                        modes_table(report, palette), palette.paint(Tone::plain, results::mode_name(sizing)));
  }
  text += palette.paint(sizing.answer ? Tone::strong : Tone::bad, results::answer_sentence(report)) + "\n";
  for (const std::string& caveat : results::caveats_of(report))
    text += palette.paint(Tone::caution, caveat) + "\n";
  if (!sizing.curve.empty()) text += "\n" + curve_table(sizing, palette);
  if (std::ranges::any_of(sizing.curve,
                          [](const planning::SizingPoint& point) { return point.trial.needs_whole_logs(); }))
    text += "  Estimated rows played the peaks and a sample of the log. The others played all of it.\n";
  text += sizing_windows(report, palette);
  if (report.deployed()) text += engines_table({{"", &sizing.curve[*report.deployed()].scenario}}, palette);
  if (report.verification) text += verification_table(sizing, *report.verification, palette);
  return text;
}

}  // namespace cotenant::report
