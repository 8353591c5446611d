#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/random/uniform_real_distribution.hpp>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/random.hpp"
#include "tests/support/process.hpp"

// Who is named as the cause of a delay, against what happens when that tenant is really taken away.
namespace cotenant::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

double time_of(const json& entries, const std::string& tenant = "") {
  double us = 0;
  for (const json& entry : entries)
    us += tenant.empty() || entry["tenant"] == tenant ? entry["us"].get<double>() : 0;
  return us;
}

class Causes : public ::testing::Test {
 protected:
  [[nodiscard]] std::string scenario(const std::string& tenants, const std::string& keys = "") const {
    return scratch.write("scenario.yaml",
                         fmt::format("version: 1\ngpu: h100\ndrain: 10min\n{}\ntenants:\n{}", keys, tenants));
  }
  static json simulated(const std::string& file) {
    const Outcome outcome = run_cotenant({"simulate", file, "--json", "--no-what-if"});
    EXPECT_THAT(outcome.exit_code, ::testing::AnyOf(0, 1, 4)) << outcome.err;
    return outcome.json();
  }

  // The share of the first tenant's mean latency that is blamed on `other`, less the share that goes with it.
  [[nodiscard]] double excess_blame(const std::string& first, const std::string& other,
                                    const std::string& keys) const {
    const json alone = simulated(scenario(first, keys))["tenants"][0]["blame"]["all"];
    const json shared = simulated(scenario(first + other, keys))["tenants"][0]["blame"]["all"];
    const double latency = shared["latency_us"];
    EXPECT_EQ(time_of(alone["caused_by"], "other"), 0);
    EXPECT_NEAR(time_of(shared["caused_by"]),
                time_of(shared["waiting_for"]) + shared["queue_us"].get<double>(), 0.01);
    const double blamed = time_of(shared["caused_by"], "other") + shared["switch_us"].get<double>();
    return (blamed - (latency - alone["latency_us"].get<double>())) / latency;
  }

  Scratch scratch;
};

// Each request takes 1 ms of the GPU.
std::string service(double load, const std::string& keys = "") {
  return fmt::format(
      "- {{name: api, arrivals: {{poisson: {:.0f}/s}}, slo: {{p99: 50ms}}, {}"
      "request: [kernel: {{block_time: 250us, blocks: 132, threads: 1024, repeat: 4}}]}}\n",
      1000 * load, keys);
}

// Each request takes 4 ms.
std::string neighbour(double load) {
  return fmt::format(
      "- {{name: other, arrivals: {{poisson: {:.1f}/s}}, "
      "request: [kernel: {{block_time: 500us, blocks: 264, threads: 1024, repeat: 8}}]}}\n",
      250 * load);
}

TEST_F(Causes, AQueueIsPassedOnToTheNeighbourThatStarvesIt) {
  const std::string file = "tests/fixtures/faults/answers/starved-by-training.yaml";
  const json result = simulated(file);
  const json& api = result["tenants"][0];
  for (const json& blame : {api["blame"]["all"], api["blame"]["slowest"], api["slowest_requests"][0]}) {
    EXPECT_LT(time_of(blame["waiting_for"]), 0.01 * blame["latency_us"].get<double>());
    EXPECT_EQ(blame["caused_by"][0]["tenant"], "training");
    EXPECT_GT(blame["caused_by"][0]["us"], 0.99 * blame["latency_us"].get<double>());
  }
  const std::string text = run_cotenant({"simulate", file}).out;
  EXPECT_THAT(text.substr(0, text.find("What would help")),
              ::testing::ContainsRegex("SLO missed by api. The main cause is training.\n"
                                       "  api: p99 is .* the limit of 50 ms.*\n    Cause: training "));
  EXPECT_THAT(text, HasSubstr("With training on another GPU, api meets its SLO"));
}

TEST_F(Causes, ATenantThatOverloadsItselfIsItsOwnCauseBesideALightNeighbour) {
  for (const std::string& other : {std::string(), neighbour(0.03)}) {
    const json result = simulated(scenario(service(1.3) + other));
    const json& blame = result["tenants"][0]["blame"]["slowest"];
    EXPECT_EQ(blame["caused_by"][0]["tenant"], "api");
    EXPECT_GT(blame["caused_by"][0]["us"], 0.8 * blame["latency_us"].get<double>());
    EXPECT_EQ(result["headline"], "SLO missed by api.");
    EXPECT_THAT(result["problems"][0]["cause"].get<std::string>(), HasSubstr("Cause: its own load"));
  }
}

TEST_F(Causes, ANeighbourIsNotTheCauseOfAMissThatWouldStayWithoutIt) {
  const json result = simulated(scenario(service(1.2) + neighbour(0.5)));
  EXPECT_EQ(result["headline"], "SLO missed by api.");
  EXPECT_THAT(result["problems"][0]["cause"].get<std::string>(),
              ::testing::ContainsRegex("^Cause: its own load.* other"));
}

TEST_F(Causes, AQueueFromTheWarmUpKeepsItsCause) {
  const std::string burst =
      "- {name: other, replicas: 4, requests: 1, request: [kernel: {block_time: 400ms}]}\n";
  const json result = simulated(scenario(service(0.8) + burst, "warmup: 2500ms"));
  const json& blame = result["tenants"][0]["blame"]["slowest"];
  EXPECT_EQ(time_of(blame["waiting_for"]), 0);
  EXPECT_GT(time_of(blame["caused_by"], "other"), 0.9 * blame["latency_us"].get<double>());
}

TEST_F(Causes, WhatIsBlamedOnANeighbourGoesAwayWithIt) {
  const std::array kinds{"", "instances: 3, ", "batching: {max_size: 4, max_delay: 0s}, ",
                         "batching: {max_size: 8, max_delay: 20ms}, "};
  for (int seed = 0; seed < 32; ++seed) {
    Random random = random_for(seed, "causes");
    const auto between = [&](double least, double most) {
      return boost::random::uniform_real_distribution<>(least, most)(random);
    };
    const std::string api = service(between(0.1, 1.4), kinds.at(seed % 4));
    const std::string other = neighbour(between(0.02, 0.9));
    const std::string keys =
        fmt::format("duration: 2s\nseed: {}\nsharing: {}", seed, seed % 3 == 0 ? "mps" : "time-slicing");
    // A plain queue is replayed exactly. Alone, instances would overlap and batches would form differently.
    EXPECT_NEAR(excess_blame(api, other, keys), 0, seed % 4 == 0 ? 0.0001 : 0.1) << api << other << keys;
  }
}

TEST_F(Causes, SoDoesWhatIsBlamedOnTheNeighbourOfAnLlmServer) {
  const std::string model = std::filesystem::absolute("tests/fixtures/h100/llm/config.json");
  for (const char* arrivals : {"poisson: 2/s", "poisson: 12/s", "poisson: 60/s", "think: 0s, clients: 12"}) {
    const std::string chat = fmt::format(
        "- {{name: chat, llm: {{model: {}, gpu_memory_utilization: 0.3, max_num_seqs: 4}}, "
        "arrivals: {{{}}}, tokens: {{input: 300, output: 30}}}}\n",
        model, arrivals);
    for (const double load : {0.05, 0.8})
      EXPECT_NEAR(excess_blame(chat, neighbour(load), "duration: 5s"), 0, 0.05) << arrivals << ", " << load;
  }
}

TEST_F(Causes, WaitsThatOverlapAHostsOwnWorkAreNotPassedOn) {
  const std::string trace = std::filesystem::absolute("tests/fixtures/h100/pytorch/resnet50_b1.json.gz");
  const auto server = [&](const char* name, int per_second) {
    return fmt::format(
        "- {{name: {}, arrivals: {{poisson: {}/s}}, workload: {{trace: {}, solo_latency: 4.4ms}}}}\n", name,
        per_second, trace);
  };
  for (const auto& [own_rate, others_rate] : {std::pair{150, 100}, {280, 20}, {280, 300}}) {
    const std::string api = server("api", own_rate);
    const json alone = simulated(scenario(api, "duration: 2s"))["tenants"][0]["blame"]["all"];
    const json shared =
        simulated(scenario(api + server("other", others_rate), "duration: 2s"))["tenants"][0]["blame"]["all"];
    EXPECT_NEAR(time_of(shared["caused_by"], "api"), alone["queue_us"],
                0.2 * shared["latency_us"].get<double>())
        << own_rate << ", " << others_rate;
  }
}

TEST_F(Causes, AMissThatNoNeighbourExplainsSaysWhatDoes) {
  const json problems = simulated(scenario(R"(
- {name: quiet, arrivals: {poisson: 10/s}, slo: {throughput: 50/s}, request: [kernel: {block_time: 10us}]}
- {name: slow, arrivals: {every: 100ms}, slo: {p50: 5ms}, request: [cpu: 20ms]}
- {name: big, memory: 1000GiB, request: [cpu: 1ms]})"))["problems"];
  ASSERT_EQ(problems.size(), 3);
  EXPECT_EQ(problems[0]["text"], "its worker ran out of memory.");
  EXPECT_EQ(problems[1]["text"], "p50 is 20 ms, 4.0 times the limit of 5 ms.");
  EXPECT_EQ(problems[1]["cause"], "Cause: its own work, which alone takes 20 ms.");
  EXPECT_EQ(problems[2]["cause"], "Cause: no more requests than that arrived.");
}

TEST_F(Causes, AdviceNamesWhoElseWouldStillMiss) {
  const std::string file =
      scenario(service(0.5) + neighbour(0.9) +
               "- {name: slow, arrivals: {every: 100ms}, slo: {p50: 5ms}, request: [cpu: 20ms]}");
  EXPECT_THAT(run_cotenant({"simulate", file}).out, HasSubstr("But slow would still miss its SLO."));
}

}  // namespace
}  // namespace cotenant::testing
