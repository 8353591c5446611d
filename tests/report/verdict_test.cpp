#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/importers/traces/made_trace.hpp"
#include "tests/support/process.hpp"

// What `simulate` says of scenarios whose right answer is known.
namespace cotenant::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

std::string answer_fixture(const std::string& name) {
  return "tests/fixtures/faults/answers/" + name + ".yaml";
}

nlohmann::json result_of(const std::string& file, std::vector<std::string> options = {}) {
  options.insert(options.begin(), {"simulate", file, "--json", "--no-what-if"});
  return run_cotenant(options).json();
}

class KnownAnswer : public ::testing::Test {
 protected:
  // `lines` follow `version`.
  [[nodiscard]] std::string written(const std::string& lines) const {
    return scratch.write("scenario.yaml", "version: 1\n" + lines + "\n");
  }

  // Of 20 seeds, with how many the first tenant is called overloaded. A request takes 10 ms.
  [[nodiscard]] int overloaded_runs(const std::string& keys, const std::string& neighbours = "") const {
    const std::string file =
        written(fmt::format("gpu: h100\nduration: 5s\ntenants:\n- {{name: a, {}, request: [kernel: "
                            "{{block_time: 10ms, blocks: 132}}]}}\n{}",
                            keys, neighbours));
    int count = 0;
    for (int seed = 1; seed <= 20; ++seed)
      count += result_of(file, {"--seed", std::to_string(seed)}).at("tenants").at(0).at("overloaded") ? 1 : 0;
    return count;
  }

  Scratch scratch;
};

TEST_F(KnownAnswer, ASliceIsMeasuredOnlyWhereSomebodyWaited) {
  const std::string file = answer_fixture("slice-length");
  EXPECT_THAT(run_cotenant({"simulate", file}).out, HasSubstr("slices of 2.09 ms"));
  for (const char* seed : {"1", "2", "3"})
    EXPECT_NEAR(result_of(file, {"--seed", seed}).at("verdict").at("slice_us"), 2090, 10);
}

TEST_F(KnownAnswer, ASharedContextHasNoChangesAndNoSwitches) {
  const std::string file = answer_fixture("mps-verdict");
  for (const char* sharing : {"mps", "one-process"}) {
    SCOPED_TRACE(sharing);
    const std::string text = run_cotenant({"simulate", file, "--sharing", sharing, "--duration", "30s",
                                           "--out", scratch.path(sharing)})
                                 .out;
    EXPECT_THAT(text, HasSubstr(fmt::format("Sharing: {}. Kernels of different replicas ran at", sharing)));
    for (const char* word : {"switch", "context change", "turns"}) EXPECT_THAT(text, Not(HasSubstr(word)));

    const auto result = nlohmann::json::parse(contents_of(scratch.path(sharing) + "/summary.json"));
    const nlohmann::json& verdict = result.at("verdict");
    EXPECT_EQ(verdict.at("execution"), "concurrent");
    EXPECT_GT(verdict.at("waits"), 0);
    EXPECT_EQ(verdict.at("context_changes"), 0);
    EXPECT_EQ(verdict.at("mid_kernel_changes"), 0);
    EXPECT_EQ(verdict.at("slice_us"), nullptr);
    EXPECT_EQ(verdict.at("switch_us"), nullptr);
    EXPECT_EQ(result.at("tenants").at(0).at("blame").at("all").at("switch_us"), 0);
  }
}

TEST_F(KnownAnswer, AStoredSwitchUnderMpsIsNotCompared) {
  nlohmann::json stored = nlohmann::json::parse(contents_of("tests/fixtures/results/version-1.json"));
  stored["verdict"]["switch_us"] = 1.05;
  stored["sharing"] = "time-slicing";
  const std::string sliced = scratch.write("sliced.json", stored.dump());
  stored["sharing"] = "mps";
  const std::string mps = scratch.write("mps.json", stored.dump());
  const nlohmann::json compared = run_cotenant({"compare", sliced, mps, "--json"}).json();
  EXPECT_EQ(compared.at("verdict").at("switch_us").at("a"), 1.05);
  EXPECT_EQ(compared.at("verdict").at("switch_us").at("b"), nullptr);
}

TEST_F(KnownAnswer, AQueueThatGrowsMissesTheSlo) {
  const Outcome outcome = run_cotenant({"simulate", answer_fixture("overloaded")});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("MISSED: the queue grows without bound"));
  EXPECT_THAT(outcome.out, HasSubstr("SLO missed by a."));
  const nlohmann::json tenant = result_of(answer_fixture("overloaded")).at("tenants").at(0);
  EXPECT_EQ(tenant.at("slo_met"), false);
  EXPECT_EQ(tenant.at("slo").at("latency").at(0).at("met"), true)
      << "the run is too short to exceed the bound";
}

TEST_F(KnownAnswer, OverloadIsFoundWithEverySeed) {
  EXPECT_EQ(overloaded_runs("arrivals: {poisson: 115/s}"), 20);
  EXPECT_EQ(overloaded_runs("arrivals: {every: 9.8ms}"), 20);
  EXPECT_EQ(overloaded_runs("arrivals: {poisson: 900/s}, batching: {max_size: 8, max_delay: 5ms}"), 20);
  EXPECT_EQ(overloaded_runs("replicas: 4, arrivals: {poisson: 30/s}"), 20);
  EXPECT_EQ(overloaded_runs("arrivals: {poisson: 60/s}", "- {name: b, request: [kernel: {block_time: 1s}]}"),
            20);
}

TEST_F(KnownAnswer, AStableQueueIsNeverCalledOverloaded) {
  EXPECT_EQ(overloaded_runs("arrivals: {poisson: 99/s}"), 0);
  EXPECT_EQ(overloaded_runs("replicas: 4, arrivals: {poisson: 22/s}"), 0);
  EXPECT_EQ(overloaded_runs("arrivals: {every: 1ms}, requests: 800"), 0) << "a job of fixed size";
  EXPECT_EQ(overloaded_runs("arrivals: {poisson: 60/s}",
                            "- {name: b, arrivals: {every: 3.5s}, request: [kernel: {block_time: 750ms}]}"),
            0)
      << "the run ends during a neighbour's job";
  EXPECT_EQ(overloaded_runs("arrivals: {poisson: 55/s}",
                            "- {name: b, arrivals: {poisson: 2/s}, request: [kernel: {block_time: 150ms}]}"),
            0)
      << "a neighbour has a busy spell";
}

TEST_F(KnownAnswer, ALogOverloadsOnlyIfItsRequestsKeepComing) {
  const auto overloaded_by = [&](double gap_seconds) {
    std::string log = "timestamp\n";
    for (int row = 0; row < 800; ++row) log += fmt::format("{:.6f}\n", row * gap_seconds);
    scratch.write("log.csv", log);
    return overloaded_runs("arrivals: {trace: log.csv, unit: s}");
  };
  EXPECT_EQ(overloaded_by(0.000'101), 0);
  EXPECT_EQ(overloaded_by(0.008'001), 20);
}

TEST_F(KnownAnswer, RegularRequestsThatAreDealtAtRandomQueueWithoutOverloading) {
  const auto overloaded_by = [&](double per_second) {
    std::string log = "timestamp\n";
    for (int row = 0; row < 5 * per_second; ++row) log += fmt::format("{:.6f}\n", row / per_second);
    scratch.write("log.csv", log);
    return overloaded_runs("replicas: 2, arrivals: {trace: log.csv, unit: s, spread: true}");
  };
  // With the switches, two replicas serve 92 a second.
  EXPECT_EQ(overloaded_by(91), 0);
  EXPECT_EQ(overloaded_by(115), 20);
}

TEST_F(KnownAnswer, AThreadPercentageCapsTheClientBesideATrace) {
  // 25% are 32 SMs, which hold 64 of a request's 2640 blocks for 100 µs.
  constexpr double per_second = 64 / (2640 * 100e-6);
  std::string alone = contents_of(answer_fixture("mps-threads"));
  alone.erase(alone.find("  - {name: idle"));
  for (const std::string& file : {answer_fixture("mps-threads"), scratch.write("alone.yaml", alone)})
    EXPECT_NEAR(result_of(file).at("tenants").at(0).at("throughput_rps"), per_second, 1) << file;
}

TEST_F(KnownAnswer, InstancesOfATracedClientDivideItsShare) {
  const auto served_by = [&](int instances) {
    const std::string trace = std::filesystem::absolute("tests/fixtures/h100/pytorch/resnet50_b64.json.gz");
    const std::string file = written(fmt::format(
        "gpu: h100\nsharing: mps\nduration: 3s\ntenants: [{{name: a, mps_threads: 25%, instances: {}, "
        "workload: {{trace: {}, solo_latency: traced}}}}]",
        instances, trace));
    return result_of(file).at("tenants").at(0).at("throughput_rps").get<double>();
  };
  EXPECT_NEAR(served_by(4) / served_by(1), 1, 0.15);
}

// A client of n SMs runs 2n blocks of 1024 threads in one wave, and needs a second for one block more.
TEST_F(KnownAnswer, AThreadPercentageGivesTheSmsThatTheCardReports) {
  const auto waves = [&](const char* gpu, int percent, int blocks) {
    const std::string file =
        written(fmt::format("gpu: {}\nsharing: mps\ntenants: [{{name: a, mps_threads: {}%, requests: 1, "
                            "request: [kernel: {{block_time: 1ms, blocks: {}, threads: 1024}}]}}]",
                            gpu, percent, blocks));
    return result_of(file).at("tenants").at(0).at("latency_us").at("max").get<int>() / 1000;
  };
  std::istringstream rows(contents_of("tests/fixtures/h200/mps-client-sms.csv"));
  std::string header;
  rows >> header;
  int count = 0;
  char comma = 0;
  for (int percent = 0, sms = 0; rows >> percent >> comma >> sms; ++count) {
    EXPECT_EQ(waves("h200", percent, 2 * sms), 1) << percent;
    EXPECT_EQ(waves("h200", percent, 2 * sms + 1), 2) << percent;
  }
  EXPECT_EQ(count, 50);
  // An L4's SM holds one such block.
  EXPECT_EQ(waves("l4", 33, 18), 1);
  EXPECT_EQ(waves("l4", 33, 19), 2);
}

TEST_F(KnownAnswer, TheMpsServerCountsAgainstTheCardAndNoClient) {
  const std::string file = "tests/fixtures/faults/exports/l4-mps.yaml";
  EXPECT_EQ(run_cotenant({"size", file, "--platform", "kubernetes", "--json"}).json().at("max_replicas"), 14);

  const nlohmann::json result = result_of(file);
  constexpr std::int64_t context = 527 << 20;
  EXPECT_EQ(result.at("tenants").at(0).at("peak_memory_bytes").at("contexts"), context);
  EXPECT_EQ(result.at("peak_memory_bytes").at("contexts"), 2 * context);
}

TEST_F(KnownAnswer, TheH200sInstancesHoldWhatEveryDriverGives) {
  for (const auto& [profile, mebibytes] : {std::pair{"1g.18gb", 16384},
                                           {"1g.35gb", 33024},
                                           {"2g.35gb", 33024},
                                           {"3g.71gb", 71168},
                                           {"4g.71gb", 71168},
                                           {"7g.141gb", 143104}}) {
    for (const int excess : {0, 1}) {
      const std::string file = written(
          fmt::format("gpu: h200\nsharing: mig\ntenants: [{{name: a, mig: {}, memory: {}MiB, requests: 1, "
                      "request: [cpu: 1ms]}}]",
                      profile, mebibytes - 527 + excess));
      EXPECT_EQ(run_cotenant({"simulate", file}).exit_code == 0, excess == 0) << profile;
    }
  }
}

TEST_F(KnownAnswer, AKeyThatTheModeIgnoresSaysSo) {
  const std::string file = written(R"(gpu: h100
duration: 10ms
time_slice: long
tenants:
  - {name: a, mps_threads: 50%, mig: 3g.40gb, isolation: faults, streams: {s: {priority: -1}},
     request: [kernel: {block_time: 1ms, stream: s}]})");
  const auto warnings_under = [&](const char* sharing) {
    return result_of(file, {"--sharing", sharing}).at("warnings").get<std::vector<std::string>>();
  };
  const auto ignored = [](const std::string& key) { return HasSubstr("`" + key + "` has no effect"); };
  EXPECT_THAT(warnings_under("time-slicing"),
              ElementsAre(ignored("mps_threads"), ignored("mig"), ignored("priority")));
  EXPECT_THAT(warnings_under("mps"),
              ElementsAre(ignored("time_slice"), ignored("mig"), ignored("isolation: faults")));
  EXPECT_THAT(warnings_under("mig"),
              ElementsAre(ignored("time_slice"), ignored("mps_threads"), ignored("priority")));
  EXPECT_THAT(run_cotenant({"check", file}).err,
              HasSubstr("a: `mps_threads` has no effect under time-slicing"));
  EXPECT_THAT(run_cotenant({"run", file, "--device", "virtual"}).err, ignored("mps_threads"));
  EXPECT_THAT(result_of(answer_fixture("mps-threads")).at("warnings"), IsEmpty());
}

TEST_F(KnownAnswer, MpsIsNotAdvisedAgainstATenantsIsolation) {
  for (const std::string isolation : {"none", "faults"}) {
    const std::string file = written(fmt::format(R"(gpu: h100
tenants:
  - {{name: api, isolation: {}, arrivals: {{poisson: 50/s}}, slo: {{p50: 1ms}}, request: [kernel: {{block_time: 100us}}]}}
  - {{name: hog, replicas: 2, request: [kernel: {{block_time: 20ms}}]}})",
                                                 isolation));
    EXPECT_EQ(run_cotenant({"simulate", file}).out.find("Under MPS") != std::string::npos,
              isolation == "none");
  }
}

TEST_F(KnownAnswer, TimeInNcclKernelsIsNeverPassedOffAsChecked) {
  for (const std::string kernel : {"softmax", "ncclDevKernel_AllReduce"}) {
    MadeTrace trace;
    for (int request = 0; request < 4; ++request) {
      trace.launch("gemm", 300);
      trace.launch(kernel, 100);
      trace.sync();
    }
    scratch.write("trace.json", trace.json());
    const std::string file =
        written("gpu: h100\ntenants: [{name: a, workload: {trace: trace.json, solo_latency: traced}}]");
    const bool checked = kernel == "softmax";
    const nlohmann::json result = result_of(file);
    EXPECT_EQ(result.at("checked_on_hardware"), checked);
    EXPECT_EQ(result.at("unchecked_because").is_null(), checked);
    EXPECT_EQ(run_cotenant({"simulate", file}).out.find("NCCL") == std::string::npos, checked);
  }
}

TEST_F(KnownAnswer, AnUncheckedResultSaysWhy) {
  const std::string file = answer_fixture("slice-length");
  EXPECT_EQ(result_of(file).at("unchecked_because"), nullptr);
  const std::string reason = "time-slicing was never checked on a real NVIDIA L4";
  EXPECT_EQ(result_of(file, {"--gpu", "l4"}).at("unchecked_because"), reason);
  EXPECT_THAT(run_cotenant({"simulate", file, "--gpu", "l4"}).out, HasSubstr(reason));
}

}  // namespace
}  // namespace cotenant::testing
