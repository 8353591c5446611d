#include <gmock/gmock.h>

#include "tests/importers/inspecting.hpp"
#include "tests/support/scratch.hpp"

namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;

TEST(InspectLog, DescribesTheChosenPartOfALog) {
  const nlohmann::json found = inspect({"tests/fixtures/logs/azure.csv", "--to", "2s", "--speed-up", "7"});
  EXPECT_EQ(found["kind"], "arrivals");
  EXPECT_EQ(found["arrivals"], 4);
  EXPECT_NEAR(found["rate_per_s"], 12, 1e-6);
  EXPECT_THAT(refusal({"tests/fixtures/logs/azure.csv", "--device", "0"}), HasSubstr("not a profiler trace"));
  EXPECT_THAT(refusal({"tests/fixtures/traces/cuda_gpu_trace.csv", "--unit", "ms"}),
              HasSubstr("for request logs"));
}

std::string faulty_log(const std::string& name) {
  return std::filesystem::absolute("tests/fixtures/faults/files/" + name);
}

TEST(InspectLog, RowsOfCountsAndRatesStandForTheirRequests) {
  for (const auto& [name, rows] : {std::pair("counts.csv", "counts"), std::pair("grafana-rate.csv", "rates"),
                                   std::pair("locust_stats_history.csv", "totals")}) {
    const nlohmann::json found = inspect({faulty_log(name)});
    EXPECT_EQ(found["rows"], rows);
    EXPECT_EQ(found["arrivals"], 3000) << name;
    EXPECT_NEAR(found["rate_per_s"], 3000.0 / 152, 0.2) << name;
    EXPECT_NEAR(found["burstiness"], 1, 0.1) << name;
  }
  EXPECT_EQ(inspect({faulty_log("counts.csv"), "--rows", "requests"})["arrivals"], 152);
}

TEST(InspectLog, ReadsAnAccessLog) {
  const nlohmann::json found = inspect({faulty_log("access.log")});
  EXPECT_EQ(found["arrivals"], 30);
  EXPECT_EQ(found["rate_per_s"], 0.5);
}

TEST(InspectLog, AsksForTheUnitOfWholeNumbers) {
  EXPECT_THAT(refusal({faulty_log("ms-relative.csv")}), HasSubstr("`unit: ms`"));
  EXPECT_NEAR(inspect({faulty_log("ms-relative.csv"), "--unit", "ms"})["span_s"], 151.19, 0.002);
}

TEST(InspectLog, BucketsAreNotPlayedAsBursts) {
  const std::string log = faulty_log("three-second-buckets.jsonl");
  EXPECT_EQ(inspect({log})["resolution_s"], 3);
  const auto median_us = [&](const std::string& keys) -> double {
    const Scratch scratch;
    const std::string scenario =
        scratch.write("scenario.yaml",
                      "version: 1\ngpu: h100\nduration: 120s\ntenants:\n  - name: a\n    "
                      "request: [kernel: {block_time: 10ms, blocks: 1}]\n"
                      "    arrivals: {trace: " +
                          log + keys + "}\n");
    const Outcome outcome = run_cotenant({"simulate", scenario, "--json"});
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return outcome.json()["tenants"][0]["latency_us"]["p50"];
  };
  EXPECT_NEAR(median_us(""), 10'000, 300);
  EXPECT_GE(median_us(", resolution: 0s"), 50'000);
}

TEST(InspectLog, SaysInWordsThatMemoryRanOut) {
  const auto under_cap = [](const std::string& line) {
    return Process({"/bin/sh", "-c", "ulimit -v 100000; " + line, cotenant_program()}).wait();
  };
  if (under_cap(R"("$0" --version)").exit_code != 0) GTEST_SKIP() << "a sanitizer needs more address space";
  const Outcome outcome = under_cap(R"((echo timestamp; yes 1) | "$0" inspect /dev/stdin)");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("out of memory"));
}

TEST(InspectLog, AzuresPublicLog) {
  const std::string log = shared_file("public/azure-llm-code.csv");
  if (!std::filesystem::exists(log)) GTEST_SKIP() << "needs " << log;
  const nlohmann::json found = inspect({log});
  EXPECT_EQ(found["arrivals"], 8819);
  EXPECT_NEAR(found["rate_per_s"], 2.57, 0.005);
}

}  // namespace
}  // namespace cotenant::testing
