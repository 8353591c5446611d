#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "planning/calibration/accuracy.hpp"
#include "planning/sizing/verification.hpp"
#include "planning/slots.hpp"
#include "scenario/read_scenario.hpp"
#include "serving/arrival_sequence.hpp"
#include "sim/simulate.hpp"
#include "tests/support/process.hpp"
#include "workloads/card_change.hpp"
#include "workloads/demand.hpp"
#include "workloads/prepare.hpp"

namespace cotenant::testing {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Lt;

constexpr std::string_view ten_kernels =
    "request: [{kernel: {block_time: 100us, blocks: 132, threads: 128, repeat: 10}}]";
constexpr std::string_view one_millisecond = "request: [{kernel: {block_time: 1ms, blocks: 132}}]";
constexpr std::string_view tiny = "request: [{kernel: {block_time: 10us, blocks: 1}}]";

std::string tenant(std::string_view name, std::string_view keys, std::string_view work) {
  const char* memory = keys.find("memory") == std::string_view::npos ? "memory: 0, " : "";
  return fmt::format("  - {{name: {}, {}{}, {}}}\n", name, memory, keys, work);
}

std::string scenario(const std::string& tenants, std::string_view keys = "") {
  return fmt::format("version: 1\ngpu: h100\n{}\ntenants:\n{}", keys, tenants);
}

const std::string busy_api = tenant("api", "arrivals: {poisson: 150/s}, slo: {p99: 5ms}", ten_kernels);
// Each more adds a little over a millisecond, whatever the seed.
const std::string closed_api = tenant("api", "slo: {p50: 4ms}, memory: 1GiB", one_millisecond);

Outcome run_size(const std::string& text, std::vector<std::string> options = {}) {
  const Scratch folder;
  options.insert(options.begin(), {"size", folder.write("scenario.yaml", text), "--tenant", "api"});
  return run_cotenant(options);
}

json sized(const std::string& text, std::vector<std::string> options = {}, int exit_code = 0) {
  options.emplace_back("--json");
  const Outcome outcome = run_size(text, options);
  EXPECT_EQ(outcome.exit_code, exit_code) << outcome.err;
  return outcome.json();
}

void expect_answer(const json& result, int replicas, std::string_view limit) {
  EXPECT_EQ(result["max_replicas"], replicas) << result["text"];
  EXPECT_EQ(result["limited_by"], limit) << result["text"];
}

TEST(Size, TenShortKernelsAt150PerSecondComeOutAsTheH100MeasuredThem) {
  const json result = sized(scenario(busy_api));
  EXPECT_THAT(result["max_replicas"].get<int>(), AllOf(Ge(2), Lt(4)));
  EXPECT_EQ(result["limited_by"], "latency");
  EXPECT_EQ(result["source"], "simulated");
  EXPECT_NEAR(result["curve"][1]["tenants"][0]["latency_us"]["p99"].get<double>(), 3835, 600);
  EXPECT_GE(result["curve"].size(), result["max_replicas"].get<std::size_t>() + 2);
  EXPECT_GE(result["curve"][0]["tenants"][0]["requests"], 2000);
}

TEST(Size, FourResnetsOfBatch64StayWithin25Milliseconds) {
  const std::string trace = std::filesystem::absolute("tests/fixtures/h100/pytorch/resnet50_b64.json.gz");
  const std::string work = fmt::format("workload: {{trace: '{}', solo_latency: 5267us}}", trace);
  expect_answer(sized(scenario(tenant("api", "slo: {p99: 25ms}", work)), {"--seeds", "2"}), 4, "latency");
}

TEST(Size, ContextsCountTowardsMemory) {
  const json result =
      sized(scenario(tenant("api", "arrivals: {poisson: 5/s}, slo: {p99: 50ms}, memory: 9.6GiB", tiny)));
  expect_answer(result, 7, "memory");
  EXPECT_EQ(result["memory_checked"], true);
  EXPECT_EQ(result["marginal"], false);
}

TEST(Size, NotEvenOneExitsWithOne) {
  const json result = sized(scenario(tenant("api", "slo: {p99: 500us}", one_millisecond)), {}, 1);
  expect_answer(result, 0, "latency");
  EXPECT_TRUE(result["placement"].empty());
}

TEST(Size, ANeighboursSloSetsTheLimitToo) {
  const json result = sized(scenario(tenant("victim", "slo: {p50: 4ms}", one_millisecond) +
                                     tenant("api", "replicas: 9", one_millisecond)));
  expect_answer(result, 2, "latency");
  EXPECT_EQ(result["limit"]["tenant"], "victim");
}

TEST(Size, ANeighboursThroughputSetsALimit) {
  const std::string tenants = tenant("batch", "slo: {throughput: 250/s}", one_millisecond) +
                              tenant("api", "replicas: 1", one_millisecond);
  expect_answer(sized(scenario(tenants)), 2, "throughput");
}

TEST(Size, AQueueThatGrowsIsALimitEvenUnderALooseSloOrNone) {
  for (const std::string slo : {"", ", slo: {p99: 1h}"}) {
    const json result = sized(scenario(tenant("api", "arrivals: {every: 4ms}" + slo, one_millisecond)));
    expect_answer(result, 3, "throughput");
    EXPECT_EQ(result["curve"][3]["tenants"][0]["overloaded"], true);
  }
}

TEST(Size, AnOverloadedNeighbourWithoutAnSloIsOnlyAWarning) {
  const json result = sized(scenario(tenant("flood", "arrivals: {poisson: 2000/s}", one_millisecond) +
                                         tenant("api", "slo: {p50: 5ms}", one_millisecond),
                                     "duration: 1s\ndrain: 0s"));
  EXPECT_GE(result["max_replicas"], 1);
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("queue of flood grows"));
}

TEST(Size, TheSearchSaysWhenItReachesItsOwnLimit) {
  const json result = sized(scenario(tenant("api", "arrivals: {every: 1s}", tiny)), {"--max-replicas", "5"});
  expect_answer(result, 5, "clients");
  EXPECT_EQ(result["search_capped"], true);
}

TEST(Size, MpsTakesOnlySoManyClients) {
  const json result = sized(scenario(tenant("api", "arrivals: {every: 1s}", tiny), "sharing: mps"));
  expect_answer(result, 48, "clients");
  EXPECT_EQ(result["search_capped"], false);
}

TEST(Size, MigEndsWithTheLastInstance) {
  const json result =
      sized(scenario(tenant("api", "arrivals: {every: 1s}, mig: 2g.20gb", tiny), "sharing: mig"));
  expect_answer(result, 3, "clients");
  EXPECT_EQ(result["checked_on_hardware"], false);
}

TEST(Size, TheDevicePluginDividesMemoryEquallyUnderMps) {
  const std::string text = scenario(tenant("large", "arrivals: {every: 1s}, memory: 18GiB", tiny) +
                                        tenant("api", "arrivals: {every: 1s}, memory: 8GiB", tiny),
                                    "sharing: mps");
  expect_answer(sized(text), 7, "memory");
  const json result = sized(text, {"--platform", "kubernetes"});
  expect_answer(result, 3, "memory");
  EXPECT_EQ(result["placement"][0]["tenants"][0]["mps_thread_percent"], 25);
}

TEST(Size, TheDevicePluginDividesThreadsEquallyUnderMps) {
  const std::string fills_the_gpu = "request: [{kernel: {block_time: 1ms, blocks: 264, threads: 1024}}]";
  const std::string text =
      scenario(tenant("api", "arrivals: {poisson: 5/s}, slo: {p50: 2500us}", fills_the_gpu), "sharing: mps");
  EXPECT_EQ(sized(text, {"--max-replicas", "6"})["max_replicas"], 6);
  expect_answer(sized(text, {"--platform", "kubernetes"}), 2, "latency");
}

TEST(Size, ALargerNodeIsSizedForTheWorstMixOfItsSlots) {
  const std::string text = scenario(tenant("large", "arrivals: {every: 1s}, memory: 30GiB", tiny) +
                                    tenant("api", "arrivals: {every: 1s}, memory: 8GiB", tiny));
  expect_answer(sized(text, {"--platform", "kubernetes"}), 5, "memory");
  // Two large ones and three of api would not fit.
  const json result = sized(text, {"--platform", "kubernetes", "--gpus-per-node", "2"});
  expect_answer(result, 3, "memory");
  EXPECT_THAT(result["limit"]["text"], HasSubstr("2 of large and 3 of api"));
}

TEST(Size, NoCountIsSkippedOver) {
  const json result = sized(
      scenario(tenant("api", "arrivals: {every: 10ms}, slo: {throughput: 250/s}", one_millisecond)), {}, 1);
  expect_answer(result, 0, "throughput");
  EXPECT_EQ(result["min_replicas"], 3);
  EXPECT_THAT(result["caveats"].dump(), HasSubstr("With 3 to 8 replicas the SLOs hold again"));
}

TEST(Size, HeadroomTakesFromLatencyAndMemory) {
  expect_answer(sized(scenario(closed_api)), 3, "latency");
  expect_answer(sized(scenario(closed_api), {"--headroom", "25%"}), 2, "latency");
  expect_answer(
      sized(scenario(tenant("api", "arrivals: {every: 1s}, memory: 9.6GiB", tiny)), {"--headroom", "50%"}), 3,
      "memory");
}

TEST(Size, AnAnswerWithinTheModelsErrorIsMarginal) {
  const double at_three = sized(scenario(closed_api))["curve"][2]["tenants"][0]["latency_us"]["p50"];
  const json result =
      sized(scenario(tenant("api", fmt::format("slo: {{p50: {}us}}", at_three + 1), one_millisecond)));
  expect_answer(result, 3, "latency");
  EXPECT_EQ(result["marginal"], true);
  EXPECT_LT(result["interval"]["low"], 3);
}

TEST(Size, TheIntervalHoldsWhatTheH100MeasuredForABatchingServer) {
  for (const char* mix : {"server-2-time-slicing", "server-4-time-slicing", "server-2-mps", "server-4-mps"}) {
    const std::string stem = fmt::format("tests/fixtures/h100/programs/slower-host/{}", mix);
    const Scenario played = workloads::load_scenario(stem + ".yaml");
    const double measured = json::parse(contents_of(stem + ".json"))["tenants"][0]["latency_us"]["p99"];
    const double predicted = to_microseconds(planning::predict_percentiles(played).front().p99);
    EXPECT_GE(planning::highest_real(predicted,
                                     planning::model_error_of(played, played.tenants.front()).relative.tail),
              measured)
        << mix;
  }
}

TEST(Size, TheIntervalCountsTheErrorAsAShareOfTheRealLatency) {
  const json result = sized(scenario(closed_api), {"--gpu", "a100", "--seeds", "1", "--max-replicas", "1"});
  const json& bound = result["curve"][0]["tenants"][0]["bounds"][0];
  EXPECT_EQ(result["model_error"]["relative"], 0.3);
  EXPECT_NEAR(bound["observed_us"].get<double>() / bound["high_us"].get<double>(), 0.7, 1e-4);
  EXPECT_NEAR(bound["observed_us"].get<double>() / bound["low_us"].get<double>(), 1.3, 1e-4);
}

TEST(Size, ACountThatRunsOutOfMemoryShowsNoLatencyOfItsSurvivors) {
  const Outcome outcome = run_size(scenario(tenant("api", "arrivals: {every: 100ms}, memory: 50GiB", tiny)));
  EXPECT_THAT(outcome.out, ::testing::ContainsRegex("2 +- +- +- +- +NO: memory"));
  EXPECT_THAT(outcome.err, HasSubstr("no tenant has an `slo`"));
}

TEST(Size, TheResultIsTheSameOnAnyNumberOfThreads) {
  EXPECT_EQ(sized(scenario(busy_api), {"--threads", "1"}), sized(scenario(busy_api), {"--threads", "5"}));
}

TEST(Size, TheHighestRateIsThatOfQueueingTheory) {
  // M/D/1: a mean latency of twice the service time is reached at two thirds of the capacity.
  const json result =
      sized(scenario(tenant("api", "arrivals: {poisson: 100/s}, slo: {mean: 2ms}", one_millisecond)),
            {"--find", "rate"});
  EXPECT_NEAR(result["max_rate_rps"].get<double>(), 660, 25);
  EXPECT_LT(result["interval"]["low"], result["max_rate_rps"]);
  EXPECT_EQ(result["limited_by"], "latency");
}

TEST(Size, ADividedDemandHasAFewestCountToo) {
  const std::string host_bound = "request: [{cpu: 10ms}, {kernel: {block_time: 10us, blocks: 1}}]";
  const json result =
      sized(scenario(tenant("api",
                            "arrivals: {every: 4ms}, balancer: round-robin, slo: {p99: 30ms}, memory: 9.6GiB",
                            host_bound)),
            {"--divide"});
  EXPECT_EQ(result["min_replicas"], 3);
  expect_answer(result, 7, "memory");
  EXPECT_NEAR(result["curve"][4]["tenants"][0]["throughput_rps"].get<double>(), 250, 2);
  EXPECT_LE(result["placement"][0]["slots"], 4);
}

TEST(Size, TheCountToDeployIsNamedAlsoWhereTheSearchEndsFirst) {
  const json result = sized(scenario(tenant("api", "arrivals: {every: 10ms}, slo: {p50: 30ms}", tiny)),
                            {"--divide", "--max-replicas", "3"});
  EXPECT_EQ(result["placement"][0]["slots"], 1);
  EXPECT_THAT(result["text"], HasSubstr("Deploy 1 replica of api for its demand of 100/s."));
}

TEST(Size, TheTableOfModesMarksTiesAndLeavesOutWhatCannotBe) {
  const json comparison = sized(scenario(closed_api, "duration: 1s"),
                                {"--against", "l4=3", "--max-replicas", "8", "--seeds", "2"})["comparison"];
  std::map<std::string, json> rows;
  for (const json& mode : comparison["modes"])
    rows[mode["gpu"]["profile"].get<std::string>() + " " + mode["mode"].get<std::string>()] = mode;
  EXPECT_EQ(rows.at("h100 time-slicing")["max_replicas"], 3);
  EXPECT_EQ(rows.at("h100 time-slicing")["not_isolated"], json::array({"memory"}));
  EXPECT_EQ(rows.at("h100 time-slicing")["tied"], false);
  EXPECT_EQ(rows.at("h100 time-slicing long")["checked_on_hardware"], false);
  EXPECT_EQ(rows.at("h100 mps")["not_isolated"], json::array({"memory", "faults"}));
  EXPECT_EQ(rows.at("h100 mps")["tied"], true);
  EXPECT_EQ(rows.at("h100 one-process")["tied"], true);
  EXPECT_EQ(rows.at("h100 mig 1g.10gb")["max_replicas"], 7);
  EXPECT_EQ(rows.at("l4 time-slicing")["max_replicas"], 1);
  EXPECT_EQ(comparison["left_out"],
            json::parse(R"([{"gpu": "l4", "sharing": "mig", "text": "the card has no MIG"}])"));
}

TEST(Size, IsolationAndThePlatformRuleOutModes) {
  const std::string text =
      scenario(tenant("api", "slo: {p50: 4ms}, isolation: faults", one_millisecond), "duration: 1s");
  const json result = sized(text, {"--compare", "--platform", "kubernetes", "--seeds", "2"});
  for (const json& mode : result["comparison"]["modes"]) {
    EXPECT_TRUE(mode["mode"] == "time-slicing" || mode["sharing"] == "mig") << mode["mode"];
  }
  expect_answer(sized(text, {"--sharing", "mps"}), 1, "clients");
}

TEST(Size, BadUsageNamesWhatWouldBeRight) {
  const auto refusal = [](const std::string& text, const std::vector<std::string>& options) {
    const Outcome outcome = run_size(text, options);
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  };
  EXPECT_THAT(refusal(scenario(tenant("apy", "replicas: 1", tiny)), {}), HasSubstr("apy"));
  EXPECT_THAT(refusal("version: 1\ntenants:\n" + closed_api, {}), HasSubstr("gpu: h100"));
  EXPECT_THAT(refusal(scenario(closed_api), {"--divide"}), HasSubstr("closed loop"));
  EXPECT_THAT(refusal(scenario(closed_api), {"--headroom", "120%"}), HasSubstr("--headroom"));
  EXPECT_THAT(refusal(scenario(closed_api), {"--seeds", "0"}), HasSubstr("from 1 to"));
  EXPECT_THAT(refusal(scenario(closed_api, "sharing: mps"), {"--platform", "slurm"}), HasSubstr("MPS"));
  EXPECT_THAT(refusal(scenario(tenant("api", "mig: 9g.9gb", tiny), "sharing: mig"), {}),
              HasSubstr("1g.10gb"));
}

TEST(Size, AnInterruptionKeepsTheCurveSoFar) {
  const Scratch folder;
  const std::string file =
      folder.write("long.yaml", scenario(tenant("api", "replicas: 1", tiny), "duration: 24h"));
  Process process({cotenant_program(), "size", file, "--json", "--verbose"});
  while (process.err_so_far().find("trying") == std::string::npos) std::this_thread::sleep_for(10ms);
  kill(process.pid(), SIGINT);
  const Outcome outcome = process.wait();
  EXPECT_EQ(outcome.exit_code, 130);
  EXPECT_EQ(outcome.json()["interrupted"], true);
  EXPECT_TRUE(outcome.json()["limited_by"].is_null());
}

// A device on which each kernel takes `factor` times as long as the model has it.
planning::Verification verified_where_kernels_take(double factor) {
  const planning::Sizing sizing =
      planning::size({.scenario = parse_scenario(scenario(closed_api, "duration: 1s"))});
  const planning::Play device = [&](Scenario played, NameTable& names, Sink& sink) {
    workloads::move_to_card(std::span(played.tenants).first(1), {.slowdown = factor});
    return sim::simulate(played, names, sink);
  };
  return planning::verify(sizing, device, 1s);
}

TEST(Verify, FollowsTheDeviceWhereItDisagrees) {
  const planning::Verification same = verified_where_kernels_take(1);
  EXPECT_EQ(same.outcome, planning::Verification::Outcome::confirmed);
  EXPECT_EQ(same.max_replicas, 3);
  EXPECT_EQ(same.points.size(), 2);

  const planning::Verification slower = verified_where_kernels_take(1.5);
  EXPECT_EQ(slower.outcome, planning::Verification::Outcome::fewer_fit);
  EXPECT_EQ(slower.max_replicas, 2);
  EXPECT_EQ(slower.deployable, 1);

  const planning::Verification faster = verified_where_kernels_take(0.75);
  EXPECT_EQ(faster.outcome, planning::Verification::Outcome::more_fit);
  EXPECT_EQ(faster.max_replicas, 4);
}

TEST(Verify, TheVirtualDeviceIsNeverCalledAMeasurement) {
  const json verification =
      sized(scenario(closed_api, "duration: 200ms"),
            {"--verify", "--device", "virtual", "--verify-for", "200ms"})["verification"];
  EXPECT_EQ(verification["source"], "simulated");
  EXPECT_EQ(verification["max_replicas"], 3);
  EXPECT_EQ(verification["ran"], "stand-ins");
  EXPECT_THAT(verification["text"], HasSubstr("Not verified"));
}

TEST(Verify, WithoutTheGpuTheSimulatedAnswerIsKept) {
  const json result = sized(scenario(closed_api), {"--verify", "--device", "cuda:63"}, 3);
  expect_answer(result, 3, "latency");
  EXPECT_TRUE(result["verification"].is_null());
}

TEST(Slots, AdmitEveryMixThatFillsThem) {
  using Counts = std::vector<int>;
  EXPECT_THAT(*planning::admitted_mixes({2, 1}, 1), ElementsAre(Counts{2, 1}));
  EXPECT_THAT(*planning::admitted_mixes({2, 2}, 2), ElementsAre(Counts{2, 0}, Counts{1, 1}, Counts{0, 2}));
  EXPECT_THAT(*planning::admitted_mixes({2, 1}, 2),
              ElementsAre(Counts{2, 0}, Counts{1, 1}, Counts{1, 0}, Counts{0, 1}));
  EXPECT_FALSE(planning::admitted_mixes(Counts(64, 1), 8));
}

TEST(Demand, APartOfASpreadLogKeepsEachReplicasRows) {
  const auto rows =
      std::make_shared<const std::vector<Duration>>(std::vector<Duration>{0s, 1s, 2s, 3s, 4s, 5s, 6s});
  const Tenant whole = workloads::divided({.arrivals = Replay{.offsets = rows},
                                           .balancer = Balancer::round_robin,
                                           .slo = {.throughput_per_second = 90}},
                                          3);
  const Scenario part{.duration = 10s, .tenants = {workloads::part_of(whole, 2)}};
  std::vector<Duration> second;
  for (serving::ArrivalSequence arrivals(part, {0, 1}); arrivals.peek() != never;)
    second.push_back(arrivals.take().due - run_start);
  EXPECT_THAT(second, ElementsAre(1s, 4s));
  EXPECT_EQ(part.tenants[0].slo.throughput_per_second, 60);
}

}  // namespace
}  // namespace cotenant::testing
