// Scores the simulator against the H100 measurements, and exits 1 if a target is missed.
// Usage, in the repository's root: build/accuracy [--pools] [--gpu PROFILE] [--seed N]

#include <fmt/core.h>

#include <span>

#include "base/log.hpp"
#include "bench/accuracy/mixes.hpp"
#include "report/text/table.hpp"
#include "scenario/read_profile.hpp"

namespace cotenant::accuracy {
namespace {

using Target = std::optional<double>;

// The most that each error may be. The last is over the open-loop pools.
struct Targets {
  Target p50_median;
  Target p50_p90;
  Target p99_median;
  Target open_p99_p90;
};

class Scoreboard {
 public:
  void add(const std::string& title, const std::vector<planning::PoolScore>& scores,
           const Targets& targets = {}) {
    std::vector<double> p50;
    std::vector<double> p99;
    std::vector<double> open_p99;
    for (const planning::PoolScore& score : scores) {
      p50.push_back(score.p50_error());
      p99.push_back(score.p99_error());
      if (score.open_loop) open_p99.push_back(score.p99_error());
      pools_.add_row({title, score.mix, score.pool, whole_us(score.measured.p50),
                      whole_us(score.predicted.p50), cell(score.p50_error()), whole_us(score.measured.p99),
                      whole_us(score.predicted.p99), cell(score.p99_error())});
    }
    const planning::ErrorSpread middle = planning::spread_of(p50);
    const planning::ErrorSpread tail = planning::spread_of(p99);
    summary_.add_row({title, std::to_string(scores.size()), cell(middle.median, targets.p50_median),
                      cell(middle.p90, targets.p50_p90), cell(middle.worst),
                      cell(tail.median, targets.p99_median), cell(tail.p90), cell(tail.worst),
                      open_p99.empty() ? report::Cell("")
                                       : cell(planning::spread_of(open_p99).p90, targets.open_p99_p90)});
  }

  [[nodiscard]] std::string text(bool with_pools) const {
    return (with_pools ? pools_.render() + "\n" : "") +
           "Error of the simulated latency (targets in brackets)\n" + summary_.render();
  }
  [[nodiscard]] bool met() const { return met_; }

 private:
  static std::string whole_us(Duration time) { return fmt::format("{:.0f}", to_microseconds(time)); }

  report::Cell cell(double error, Target target = {}) {
    const std::string figure = fmt::format("{:.1f}%", error * 100);
    if (!target) return figure;
    met_ &= error <= *target;
    return fmt::format("{}{} ({:.0f}%)", error <= *target ? "" : "MISSED ", figure, *target * 100);
  }

  report::Table summary_{{{"mixes", report::Align::left},
                          {"pools"},
                          {"p50: median"},
                          {"90th"},
                          {"worst"},
                          {"p99: median"},
                          {"90th"},
                          {"worst"},
                          {"open loop, 90th"}}};
  report::Table pools_{{{"mixes", report::Align::left},
                        {"mix", report::Align::left},
                        {"pool", report::Align::left},
                        {"p50 µs: measured"},
                        {"predicted"},
                        {"error"},
                        {"p99 µs: measured"},
                        {"predicted"},
                        {"error"}}};
  bool met_ = true;
};

ExitCode score(std::span<char*> words) {
  const auto find = [&](std::string_view option) { return std::ranges::find(words, option); };
  const auto value_of = [&](std::string_view option, const char* otherwise) {
    return words.end() - find(option) > 1 ? find(option)[1] : otherwise;
  };
  const Model model{.gpu = load_profile(value_of("--gpu", "h100")),
                    .seed = std::stoull(value_of("--seed", "1"))};
  const std::filesystem::path data = "tests/fixtures/h100";
  const Targets time_slicing{0.02, 0.10, 0.02, 0.10};
  const Targets mps{.p50_median = 0.10, .p99_median = 0.10};
  const Targets traces{0.05, 0.15, 0.10};

  Scoreboard board;
  board.add("synthetic, time slicing",
            synthetic_mixes(data / "synthetic-time-slicing.jsonl", Sharing::time_slicing, model),
            time_slicing);
  board.add("synthetic, MPS", synthetic_mixes(data / "synthetic-mps.jsonl", Sharing::mps, model), mps);
  const TraceScores pytorch = pytorch_mixes(data / "pytorch", ".json.gz", model);
  board.add("PyTorch, time slicing", pytorch.simulator, traces);
  board.add("PyTorch, CUDA-only traces",
            pytorch_mixes(data / "pytorch", ".cuda-only.json.gz", model).simulator, traces);
  board.add("PyTorch, by rule of thumb", pytorch.rule_of_thumb);
  board.add("further, time slicing", stored_runs(data / "further", Sharing::time_slicing, model),
            time_slicing);
  board.add("further, MPS", stored_runs(data / "further", Sharing::mps, model), mps);
  board.add("programs, time slicing", stored_runs(data / "programs", Sharing::time_slicing, model));
  board.add("programs, MPS", stored_runs(data / "programs", Sharing::mps, model));
  const std::filesystem::path slower = data / "programs/slower-host";
  board.add("slower host, time slicing", stored_runs(slower, Sharing::time_slicing, model));
  board.add("slower host, MPS", stored_runs(slower, Sharing::mps, model));
  report::print_output(board.text(find("--pools") != words.end()));
  return board.met() ? ExitCode::ok : ExitCode::missed;
}

}  // namespace
}  // namespace cotenant::accuracy

int main(int argc, char** argv) {
  try {
    return static_cast<int>(cotenant::accuracy::score({argv, argv + argc}));
  } catch (const std::exception& error) {
    cotenant::log::error(error.what());
    return static_cast<int>(cotenant::ExitCode::bad_input);
  }
}
