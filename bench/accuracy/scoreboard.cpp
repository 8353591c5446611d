#include "bench/accuracy/scoreboard.hpp"

#include <fmt/core.h>

namespace cotenant::accuracy {
namespace {

std::string percent(double share) {
  return fmt::format("{:.1f}%", share * 100);
}

std::string whole_us(Duration time) {
  return fmt::format("{:.0f}", to_microseconds(time));
}

template <typename Figure>
planning::ErrorSpread spread_of(const Scores& scores, Figure figure) {
  std::vector<double> figures(scores.size());
  std::ranges::transform(scores, figures.begin(), figure);
  return planning::spread_of(figures);
}

}  // namespace

void Scoreboard::add(const std::string& title, const Scores& scores, const std::optional<Targets>& targets) {
  for (const Score& score : scores) {
    pools_.add_row({title, score.mix, score.pool, whole_us(score.measured.p50), whole_us(score.predicted.p50),
                    percent(score.p50_error()), whole_us(score.measured.p99), whole_us(score.predicted.p99),
                    percent(score.p99_error())});
  }
  std::vector<report::Cell> row{title, std::to_string(scores.size())};
  const auto add_cells = [&](const planning::ErrorSpread& spread, std::array<double, 3> Targets::* most) {
    const std::array errors{spread.median, spread.p90, spread.worst};
    for (std::size_t index = 0; index < errors.size(); ++index) {
      const double error = errors.at(index);
      const double target = targets ? (*targets.*most).at(index) : 0;
      row.push_back(targets ? judged(error, target, error * 100 <= target) : report::Cell(percent(error)));
    }
  };
  add_cells(spread_of(scores, &Score::p50_error), &Targets::p50);
  add_cells(spread_of(scores, &Score::p99_error), &Targets::p99);
  errors_.add_row(row);
}

void Scoreboard::add_intervals(const std::string& title, const Scores& scores, Coverage coverage) {
  const auto within = [&](auto is_within) {
    const auto count = std::ranges::count_if(scores, is_within);
    return judged(static_cast<double>(count) / static_cast<double>(scores.size()), coverage.least_within,
                  count * 100 >= std::ssize(scores) * coverage.least_within);
  };
  const double median = spread_of(scores, [](const Score& score) { return score.stated.p50; }).median;
  intervals_.add_row({title, within([](const Score& score) { return score.p50_error() <= score.stated.p50; }),
                      within([](const Score& score) { return score.p99_error() <= score.stated.tail; }),
                      judged(median, coverage.widest_median, median * 100 <= coverage.widest_median)});
  for (const Score& score : scores) by_case_[score.error_case].push_back(score);
}

report::Cell Scoreboard::judged(double share, double target, bool is_met) {
  met_ &= is_met;
  return fmt::format("{}{} ({})", is_met ? "" : "MISSED ", percent(share), target);
}

std::string Scoreboard::by_case() const {
  report::Table table{{{"mode", left}, {"kind", left}, {"company", left}, {"cases"}, {"p50"}, {"p99"}}};
  for (const auto& [error_case, scores] : by_case_) {
    table.add_row({error_case.shares_sms ? "MPS" : "time slicing",
                   error_case.kind == planning::WorkloadKind::gpu_bound ? "GPU-bound" : "host-bound",
                   error_case.company == planning::Company::copies ? "copies" : "mixed",
                   std::to_string(scores.size()), percent(spread_of(scores, &Score::p50_error).p90),
                   percent(spread_of(scores, &Score::p99_error).p90)});
  }
  return table.render();
}

std::string Scoreboard::text(bool with_cases) const {
  return fmt::format(
      "{}Error of the simulated latency (targets in brackets)\n{}\nPools within their model_error\n{}\n"
      "The error that nine of those cases in ten kept, by kind\n{}",
      with_cases ? pools_.render() + "\n" : "", errors_.render(), intervals_.render(), by_case());
}

}  // namespace cotenant::accuracy
