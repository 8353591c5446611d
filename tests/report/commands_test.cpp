#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/time.hpp"
#include "tests/support/process.hpp"

namespace cotenant::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::Not;
namespace fs = std::filesystem;

constexpr std::string_view noisy_neighbour = R"(version: 1
gpu: h100
duration: 2s
tenants:
  - name: api
    arrivals: {poisson: 50/s}
    slo: {p95: 3ms}
    request: [{kernel: {name: infer, block_time: 100us, blocks: 132}}]
  - name: hog
    replicas: 2
    request: [{kernel: {name: train, block_time: 20ms, blocks: 132, repeat: 2}}]
  - name: idle
    request: [{cpu: 100ms}]
)";

constexpr const char* stored_result = "tests/fixtures/results/version-1.json";

class Simulate : public ::testing::Test {
 protected:
  [[nodiscard]] Outcome simulate(std::vector<std::string> options) const {
    options.insert(options.begin(), {"simulate", scenario});
    return run_cotenant(options);
  }

  Scratch scratch;
  std::string scenario = scratch.write("noisy.yaml", noisy_neighbour);
  std::string out = scratch.path("out");
};

TEST_F(Simulate, BlamesTheBusyNeighbourAndSaysWhatWouldHelp) {
  const Outcome outcome = simulate({"--json"});
  EXPECT_EQ(outcome.exit_code, 1) << outcome.err;
  const json result = outcome.json();
  EXPECT_EQ(result["source"], "simulated");
  EXPECT_EQ(result["verdict"]["execution"], "time-sliced");
  EXPECT_NEAR(result["verdict"]["slice_us"], 2090, 30);
  EXPECT_NEAR(result["verdict"]["switch_us"], 152, 15);
  const json& api = result["tenants"][0];
  EXPECT_EQ(api["slo_met"], false);
  ASSERT_EQ(api["blame"]["all"]["waiting_for"].size(), 1);
  EXPECT_EQ(api["blame"]["all"]["waiting_for"][0]["tenant"], "hog");
  EXPECT_NEAR(api["blame"]["all"]["latency_us"], api["latency_us"]["mean"], 0.01);
  EXPECT_NEAR(api["alone"]["latency_us"]["p50"], 110, 5);
  EXPECT_GT(api["alone"]["slowdown"]["p50"], 20);

  std::map<std::string, json> advice;
  for (const json& entry : result["advice"]) advice[entry["change"]] = entry;
  ASSERT_EQ(advice.size(), 3);
  EXPECT_EQ(advice["fewer-replicas"]["replicas"], 1);
  EXPECT_EQ(advice["move-neighbour"]["changed_tenant"], "hog");
  const Outcome followed = simulate({"--sharing", "mps", "--json"});
  EXPECT_EQ(followed.exit_code, 0);
  EXPECT_EQ(followed.json()["tenants"][0]["slo"], advice["mps"]["slo"]);
  EXPECT_EQ(followed.json()["verdict"]["execution"], "concurrent");
}

TEST_F(Simulate, SpeaksPlainlyAndWithoutColourIntoAFile) {
  const Outcome outcome = simulate({"--no-what-if"});
  for (const char* words : {"Simulated", "Sharing: time-slicing. Replicas took turns in slices", "hog[1]",
                            "█", "slowest 1%", "SLO missed by api."}) {
    EXPECT_THAT(outcome.out, HasSubstr(words));
  }
  EXPECT_THAT(outcome.out, Not(HasSubstr("\x1b")));
  EXPECT_THAT(outcome.out, Not(HasSubstr("What would help")));
}

TEST_F(Simulate, OverridesAreCheckedLikeTheFile) {
  EXPECT_NE(simulate({"--seed", "2"}).out, simulate({}).out);
  EXPECT_EQ(simulate({"--duration", "500ms", "--json"}).json()["duration_s"], 0.5);
  for (const char* option : {"--duration", "--sharing", "--gpu"}) {
    const Outcome outcome = simulate({option, "5"});
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_THAT(outcome.err, HasSubstr(option));
  }
}

TEST_F(Simulate, TellsOfOverloadAndOfBlockedCalls) {
  scenario = scratch.write("overload.yaml", R"(version: 1
gpu: h100
tenants:
  - name: api
    arrivals: {poisson: 100/s}
    request:
      - alloc: {name: scratch, size: 1MiB}
      - kernel: {name: train, block_time: 50ms}
      - free: scratch
)");
  const Outcome outcome = simulate({});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("the queue grows without bound"));
  EXPECT_THAT(outcome.out, ::testing::ContainsRegex("cudaFree waited 50.* ms for kernel train"));
}

TEST_F(Simulate, ATenantThatOverloadsItselfIsNotSlowedByAnIdleNeighbour) {
  scenario = scratch.write("overload.yaml", R"(version: 1
gpu: h100
duration: 5s
tenants:
  - {name: api, arrivals: {every: 500us}, request: [kernel: {block_time: 600us}]}
  - {name: idle, request: [cpu: 100ms]}
)");
  EXPECT_NEAR(simulate({"--json"}).json()["tenants"][0]["alone"]["slowdown"]["p50"], 1, 0.02);
}

TEST_F(Simulate, AnExpectedFailureIsCalledSo) {
  scenario = scratch.write("big.yaml", R"(version: 1
gpu: h100
tenants:
  - {name: big, memory: 1000GiB, request: [cpu: 1ms]}
  - {name: bigger, memory: 2000GiB, request: [cpu: 1ms]}
expect: [{tenant: big, status: out-of-memory}]
)");
  EXPECT_THAT(simulate({}).out, HasSubstr("out-of-memory, as expected"));
  const json tenants = simulate({"--json"}).json()["tenants"];
  EXPECT_EQ(tenants[0]["failed_as_expected"], true);
  EXPECT_EQ(tenants[1]["failed_as_expected"], false);
}

TEST_F(Simulate, OutWritesTheSameResultAndATraceThatNests) {
  const Outcome outcome = simulate({"--json", "--out", out});
  EXPECT_EQ(outcome.out, simulate({"--json"}).out);
  EXPECT_EQ(outcome.out, contents_of(out + "/summary.json"));
  const json tenants = outcome.json()["tenants"];

  std::map<std::string, int> count;
  std::map<int, double> track_ends;
  const json trace = json::parse(contents_of(out + "/trace.json"));
  for (const json& event : trace["traceEvents"]) {
    if (event["ph"] != "X") continue;
    ++count[event["cat"] == "kernel" ? event["name"] : event["cat"]];
    ASSERT_GE(event["ts"], track_ends[event["tid"]]) << event;
    track_ends[event["tid"]] = event["ts"].get<double>() + event["dur"].get<double>();
    if (event["name"] == "train") {
      EXPECT_GE(event["dur"], 20'000) << "time switched out is part of a kernel";
    }
  }
  EXPECT_EQ(count["infer"], tenants[0]["requests"]);
  EXPECT_EQ(count["train"], 2 * tenants[1]["requests"].get<int>());
  EXPECT_GT(count["slice"], 800);
  EXPECT_EQ(std::ranges::count(contents_of(out + "/requests.csv"), '\n'), 1 + count["request"]);
  EXPECT_EQ(simulate({"--out", out}).exit_code, 1) << "its own files may be replaced";
}

TEST_F(Simulate, AnInterruptionKeepsTheResultsSoFar) {
  Process process({cotenant_program(), "simulate", scenario, "--duration", "700h", "--json", "--out", out});
  while (!fs::exists(out) && process.err_so_far().empty()) std::this_thread::sleep_for(5ms);
  kill(process.pid(), SIGINT);
  const Outcome outcome = process.wait();
  EXPECT_EQ(outcome.exit_code, 130);
  EXPECT_EQ(outcome.json()["interrupted"], true);
  EXPECT_EQ(outcome.out, contents_of(out + "/summary.json"));
}

TEST_F(Simulate, TwoResultsAreComparedTenantByTenant) {
  const json sliced = simulate({"--json", "--out", out}).json();
  const json mps = simulate({"--json", "--out", scratch.path("mps"), "--sharing", "mps"}).json();
  const Outcome outcome = run_cotenant(
      {"compare", out, scratch.path("mps/summary.json"), "--json", "--out", scratch.path("both")});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(outcome.out, contents_of(scratch.path("both/summary.json")));
  const json comparison = outcome.json();
  const double before = sliced["tenants"][0]["latency_us"]["p99"];
  const double after = mps["tenants"][0]["latency_us"]["p99"];
  EXPECT_EQ(
      comparison["tenants"][0]["p99_us"],
      json({{"a", before}, {"b", after}, {"difference", after - before}, {"change", after / before - 1}}));
  EXPECT_TRUE(comparison["verdict"]["slice_us"]["difference"].is_null());
  EXPECT_THAT(comparison["headline"].get<std::string>(),
              HasSubstr("api misses its SLO only with time-slicing."));

  EXPECT_EQ(run_cotenant({"compare", out, out, "--out", out}).exit_code, 2) << "a result is not overwritten";
  EXPECT_THAT(run_cotenant({"compare", out, scratch.path("both")}).err, HasSubstr("is `comparison`"));
}

TEST(Compare, AVersionOneResultAlwaysOpens) {
  const Scratch scratch;
  json changed = json::parse(contents_of(stored_result));
  changed["tenants"][0]["name"] = "renamed";
  const Outcome outcome =
      run_cotenant({"compare", stored_result, scratch.write("renamed.json", changed.dump())});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, ::testing::ContainsRegex("renamed +outcome +absent +SLO MISSED"));

  changed["tenants"][1]["latency_us"]["p99"] = "slow";
  const Outcome broken =
      run_cotenant({"compare", stored_result, scratch.write("broken.json", changed.dump())});
  EXPECT_EQ(broken.exit_code, 2);
  EXPECT_THAT(broken.err, HasSubstr("broken.json: tenants[1].latency_us.p99: must be"));
  EXPECT_EQ(run_cotenant({"compare", stored_result, scratch.path()}).exit_code, 2);
}

}  // namespace
}  // namespace cotenant::testing
