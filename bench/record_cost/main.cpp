// The time that analysing a record takes, and the memory that a long run needs.
#include <fmt/core.h>
#include <sys/resource.h>

#include <ctime>

#include "analysis/analyser.hpp"
#include "analysis/latency/latency_analysis.hpp"
#include "scenario/read_scenario.hpp"
#include "sim/simulate.hpp"

namespace cotenant {
namespace {

// The same load on the GPU, however many tenants share it.
Scenario busy_card(int tenants, Duration duration) {
  std::string text = fmt::format("version: 1\ngpu: h100\nduration: {}s\ntenants:\n", to_seconds(duration));
  for (int tenant = 0; tenant < tenants; ++tenant) {
    text += fmt::format(
        "- {{name: t{}, arrivals: {{poisson: {}/s}}, slo: {{p99: 1s}},\n"
        "   request: [{{kernel: {{block_time: 300us, blocks: 132, repeat: 8}}}}]}}\n",
        tenant, 240.0 / tenants);
  }
  return parse_scenario(text);
}

class Tape final : public RecordSink {
 public:
  [[nodiscard]] Detail detail() const override { return Detail::execution; }
  void take(const Record& record) override { records_.push_back(record); }
  void settle(Instant time) override { settlings_.emplace_back(records_.size(), time); }

  void play(Sink& sink) const {
    std::size_t next = 0;
    for (const auto& [count, time] : settlings_) {
      while (next < count) sink.deliver(records_[next++]);
      sink.settle(time);
    }
  }
  [[nodiscard]] double size() const { return static_cast<double>(records_.size()); }

 private:
  std::vector<Record> records_;
  std::vector<std::pair<std::size_t, Instant>> settlings_;
};

rusage usage_so_far() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage;
}

template <typename Work>
double least_cpu_nanoseconds(Work work) {
  double least = 1e18;
  for (int round = 0; round < 5; ++round) {
    const std::clock_t start = std::clock();
    work();
    least = std::min(least, static_cast<double>(std::clock() - start) * 1e9 / CLOCKS_PER_SEC);
  }
  return least;
}

void measure_memory(Duration duration) {
  const Scenario scenario = busy_card(8, duration);
  NameTable names;
  analysis::Analyser analyser(scenario, names);
  const analysis::Summary summary = analyser.summarise(sim::simulate(scenario, names, analyser));
  fmt::print("peak memory after {:.0f} simulated seconds ({} context changes): {:.1f} MiB\n",
             to_seconds(duration), summary.verdict.context_changes,
             static_cast<double>(usage_so_far().ru_maxrss) / 1024);
}

void measure_time(int tenants) {
  const Scenario scenario = busy_card(tenants, 300s);
  NameTable names;
  Tape tape;
  const Origin origin = sim::simulate(scenario, names, tape);
  const auto each = [&](auto work) { return least_cpu_nanoseconds(work) / tape.size(); };
  Sink ignoring;
  const double handing_over = each([&] { tape.play(ignoring); });
  const double latency = each([&] {
    analysis::LatencyAnalysis analysis(scenario);
    tape.play(analysis);
  });
  const double full = each([&] {
    analysis::Analyser analyser(scenario, names);
    tape.play(analyser);
    static_cast<void>(analyser.summarise(origin));
  });
  fmt::print(
      "{} tenants, ns a record: full analysis {:.0f}, latency only {:.0f}, baseline (no analysis) {:.0f}\n",
      tenants, full, latency, handing_over);
}

}  // namespace
}  // namespace cotenant

int main() {
  using namespace cotenant;
  for (const Duration duration : {6min, 60min}) measure_memory(duration);
  for (const int tenants : {8, 80}) measure_time(tenants);
}
