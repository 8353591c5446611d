#include <gtest/gtest.h>

#include "analysis/latency/latency_analysis.hpp"
#include "sim/simulate.hpp"
#include "tests/support/scratch.hpp"
#include "workloads/prepare.hpp"

// Each example shows what the comment at its top says.
namespace cotenant::testing {
namespace {

using Latencies = std::vector<analysis::TenantLatency>;

// With the last `from` in the file changed to `to`.
Latencies play_example(const std::string& name, const std::string& from = {}, const std::string& to = {}) {
  const Scratch folder;
  std::string file = "configs/" + name + ".yaml";
  if (!from.empty()) {
    std::string text = contents_of(file);
    file = folder.write("changed.yaml", text.replace(text.rfind(from), from.size(), to));
  }
  const Scenario scenario = workloads::load_scenario(file);
  NameTable names;
  analysis::LatencyAnalysis analysis(scenario);
  sim::simulate(scenario, names, analysis);
  return analysis.tenants();
}

double milliseconds_at(double quantile, const analysis::TenantLatency& tenant) {
  return to_seconds(std::optional<Duration>(tenant.latency.quantile(quantile)).value()) * 1000;
}

TEST(Examples, KeepTheirSlos) {
  for (const char* name : {"starter", "noisy-neighbour", "inference-beside-training", "beside-an-llm",
                           "notebooks", "does-mig-isolate", "is-batching-worth-it", "how-many-replicas"}) {
    EXPECT_TRUE(play_example(name)[0].slo_outcome().value().met) << name;
  }
}

TEST(Examples, ShowWhatNeighboursCost) {
  EXPECT_NEAR(milliseconds_at(0.5, play_example("noisy-neighbour")[0]) / 0.11, 42, 6);
  EXPECT_GT(milliseconds_at(0.5, play_example("who-runs-when")[0]), 4 * 200);
  EXPECT_NEAR(milliseconds_at(0.5, play_example("does-mig-isolate")[0]), 5 * 0.1, 0.03);
  const Latencies bursts = play_example("bursts");
  EXPECT_GT(milliseconds_at(0.99, bursts[1]), 3 * milliseconds_at(0.99, bursts[0]));
}

TEST(Examples, ChangeAsTheirCommentsSay) {
  EXPECT_GT(milliseconds_at(0.5, play_example("time-slicing-or-mps")[0]), 3.5);
  EXPECT_NEAR(milliseconds_at(0.5, play_example("time-slicing-or-mps", "time-slicing", "mps")[0]), 2, 0.2);
  EXPECT_LT(milliseconds_at(0.5, play_example("does-priority-help")[0]), 0.3);
  EXPECT_GT(milliseconds_at(0.5, play_example("does-priority-help", "priority: -5", "priority: 0")[0]), 4);
  EXPECT_TRUE(play_example("is-batching-worth-it", "max_size: 8", "max_size: 1")[0].overloaded);
  EXPECT_FALSE(play_example("how-many-fit-in-memory", "replicas: 4", "replicas: 31")[0].failed());
  EXPECT_TRUE(play_example("how-many-fit-in-memory", "replicas: 4", "replicas: 32")[0].failed());
  EXPECT_NEAR(milliseconds_at(0.5, play_example("why-does-the-host-block")[0]), 90, 2);
  const Latencies freed_last = play_example("why-does-the-host-block", "free: scratch\n      - cpu: 40ms",
                                            "cpu: 40ms\n      - free: scratch");
  EXPECT_NEAR(milliseconds_at(0.5, freed_last[0]), 50, 2);
}

}  // namespace
}  // namespace cotenant::testing
