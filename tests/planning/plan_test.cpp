#include "planning/fleet/plan.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/random/uniform_int_distribution.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "base/random.hpp"
#include "planning/fleet/mix_judge.hpp"
#include "planning/fleet/read_fleet.hpp"
#include "tests/planning/fleets.hpp"

namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;

// Tries each replica count, each way to group the replicas and each type for each group, without any pruning.
class BruteForce {
 public:
  explicit BruteForce(const planning::Fleet& fleet) : fleet_(fleet), judge_(fleet) { choose_counts(0); }

  [[nodiscard]] double lowest_cost() const { return lowest_; }

 private:
  void choose_counts(int service) {
    if (service == std::ssize(fleet_.services)) return group(0);
    for (int count = fleet_.services[service].min_replicas; count <= fleet_.services[service].max_replicas;
         ++count) {
      replicas_.insert(replicas_.end(), count, {service, count, 1});
      choose_counts(service + 1);
      replicas_.resize(replicas_.size() - count);
    }
  }

  void group(std::size_t next) {
    if (next == replicas_.size()) return price();
    for (std::size_t index = 0, open = groups_.size(); index <= open; ++index) {
      const std::vector<planning::Mix> before = groups_;
      groups_.resize(std::max(open, index + 1));
      groups_[index] = planning::with(groups_[index], replicas_[next]);
      group(next + 1);
      groups_ = before;
    }
  }

  void price() {
    double total = 0;
    for (const planning::Mix& mix : groups_) {
      double cheapest = impossible;
      for (int type = 0; type < std::ssize(fleet_.types); ++type) {
        if (judge_.fits({type, mix}, fleet_.margin))
          cheapest = std::min(cheapest, fleet_.types[type].node_cost());
      }
      total += cheapest;
    }
    lowest_ = std::min(lowest_, total);
  }

  static constexpr double impossible = 1e9;
  const planning::Fleet& fleet_;
  planning::MixJudge judge_;
  std::vector<planning::Share> replicas_;
  std::vector<planning::Mix> groups_;
  double lowest_ = impossible;
};

planning::Fleet random_fleet(int seed) {
  Random random = random_for(seed, "fleet");
  const auto between = [&](int least, int most) {
    return boost::random::uniform_int_distribution<>(least, most)(random);
  };
  std::string services;
  for (int index = 0; index < 5; ++index) {
    std::string keys = fmt::format("demand: {{poisson: {}/s}}", between(30, 330));
    keys += fmt::format(", slo: {{p90: {}ms}}", between(3, 12));
    keys += fmt::format(", memory: {}GiB, max_replicas: {}", between(2, 44), index < 2 ? 2 : 1);
    if (between(0, 4) == 0) keys += fmt::format(", keep_apart: s{}", between(0, 4));
    services += service(fmt::format("s{}", index), keys, "1ms");
  }
  const char* types = seed % 2 == 0
                          ? "gpus: [h100]"
                          : "gpus: [{gpu: h100, price: 3}, {gpu: h100, name: slow, slowdown: 2, price: 2}]";
  return planning::fleet_from(
      yaml::Value::from_text(fleet(services, fmt::format("duration: 500ms\n{}", types)), "fleet.yaml"));
}

TEST(Plan, EqualsExhaustiveSearchOnSmallFleets) {
  std::set<double> costs;
  for (int seed = 0; seed < 12; ++seed) {
    const planning::Fleet fleet = random_fleet(seed);
    const planning::Plan plan = planning::plan_fleet(fleet, {.threads = 2});
    ASSERT_TRUE(plan.complete()) << seed;
    EXPECT_TRUE(plan.optimal) << seed;
    EXPECT_EQ(plan.cost, BruteForce(fleet).lowest_cost()) << seed;
    EXPECT_LE(plan.lower_bound.cost, plan.cost) << seed;
    std::map<std::string, int> placed;
    for (const planning::PlannedNode& node : plan.nodes) {
      EXPECT_TRUE(node.trial.fits()) << seed;
      for (const Tenant& tenant : node.scenario.tenants) placed[tenant.name] += tenant.replicas;
    }
    for (int index = 0; index < 5; ++index)
      EXPECT_EQ(placed[fmt::format("s{}", index)], plan.services[index].replicas) << seed;
    costs.insert(plan.cost);
  }
  EXPECT_GE(costs.size(), 4);
}

TEST(Plan, MoreTypesLooserSlosOrLessHeadroomNeverCostMore) {
  const auto cost = [](const planning::Fleet& fleet) {
    const planning::Plan plan = planning::plan_fleet(fleet, {.threads = 2});
    return plan.complete() ? plan.cost : std::numeric_limits<double>::infinity();
  };
  std::array<int, 3> cheaper{};
  for (int seed = 21; seed < 37; seed += 2) {
    planning::Fleet both = random_fleet(seed);
    both.headroom_percent = 15;
    planning::Fleet one_type = both;
    one_type.types.pop_back();
    planning::Fleet looser = both;
    for (planning::Service& service : looser.services) service.tenant.slo.latency.front().limit *= 2;
    planning::Fleet no_headroom = both;
    no_headroom.headroom_percent = 0;
    const double usual = cost(both);
    const std::array savings{cost(one_type) - usual, usual - cost(looser), usual - cost(no_headroom)};
    for (std::size_t change = 0; change < savings.size(); ++change) {
      EXPECT_FALSE(savings.at(change) < 0) << "seed " << seed << ", change " << change;
      cheaper.at(change) += savings.at(change) > 0 ? 1 : 0;
    }
  }
  EXPECT_THAT(cheaper, ::testing::Each(::testing::Gt(0)));
}

TEST(Plan, HoldsAtTheBadEndOfTheErrorUnlessOptimistic) {
  // In step, the second of two ends after 2.2 ms, which is within 10% of the bound.
  const std::string pair =
      fleet(service("api", "replicas: 2, arrivals: {every: 10ms}, slo: {p99: 2.4ms}", "1ms"));
  const json plan = planned(pair);
  EXPECT_EQ(plan["gpus"], 2);
  EXPECT_EQ(plan["placement"][0]["worst_gpu"]["marginal"], false);
  EXPECT_EQ(plan["optimistic"], json::parse(R"({"gpus": 1, "cost": 1, "saving": 0.5, "estimated": false})"));
  const json hopeful = run_on_fleet("plan", pair, {"--json", "--optimistic"}).json();
  EXPECT_EQ(hopeful["gpus"], 1);
  EXPECT_EQ(hopeful["placement"][0]["worst_gpu"]["marginal"], true);
}

TEST(Plan, AServiceThatIsMarginalEvenAloneGetsItsOwnGpuAndIsNamed) {
  const json plan = planned(fleet(service("tight", "arrivals: {every: 10ms}, slo: {p99: 1.05ms}", "1ms") +
                                  light("other", "replicas: 1")));
  EXPECT_EQ(mixes_of(plan), (std::multiset<std::string>{"tight", "other"}));
  EXPECT_THAT(plan["caveats"][0].get<std::string>(), HasSubstr("even with no neighbour, a limit of tight"));
}

TEST(Plan, KeepsToTheGpusThatAreOwned) {
  const std::string large =
      light("a", "memory: 50GiB") + light("b", "memory: 50GiB") + light("c", "memory: 50GiB");
  const json mixed = planned(fleet(large, "gpus: [{gpu: h100, price: 1, count: 2}, {gpu: h200, price: 9}]"));
  EXPECT_EQ(mixed["cost"], 10);
  const json lacking = planned(fleet(large, "gpus: [{gpu: h100, count: 3}]\nspare: {nodes: 1}"), 1);
  EXPECT_EQ(lacking["gpus"], 2);
  EXPECT_EQ(lacking["gpu_types"][0]["gpus_short"], 1);
  EXPECT_THAT(lacking["text"].get<std::string>(),
              ::testing::ContainsRegex("Not placed: [abc]. It takes 1 more GPU of type h100 than you own"));
}

TEST(Plan, PinsAreKeptAndThoseThatConflictAreNamed) {
  const json plan = planned(fleet(light("a", "memory: 50GiB, pin_to: left") +
                                  light("b", "memory: 50GiB, pin_to: [right]") + light("c", "memory: 1GiB")));
  EXPECT_EQ(plan["gpus"], 2);
  EXPECT_EQ(plan["placement"][0]["name"], "left");
  EXPECT_EQ(plan["placement"][0]["tenants"][0]["name"], "a");
  const json conflict = planned(fleet(light("a", "memory: 50GiB, pin_to: left") +
                                      light("b", "memory: 50GiB, pin_to: left") + light("c", "memory: 1GiB")),
                                1);
  EXPECT_EQ(mixes_of(conflict), std::multiset<std::string>{"c"});
  EXPECT_THAT(conflict["services"][0]["impossible"]["text"].get<std::string>(),
              ::testing::ContainsRegex("a and b that are pinned to left .* 21.9 GiB more than"));
}

TEST(Plan, WherePodsCanBePinnedLargeNodesPackAsSingleGpusDo) {
  const std::string services =
      light("large", "memory: 50GiB, replicas: 8") + light("small", "memory: 20GiB, replicas: 8");
  EXPECT_EQ(planned(fleet(services, "platform: kubernetes\ngpus: [{gpu: h100, per_node: 8}]"))["gpus"], 16);
  const json plan = planned(fleet(services, "platform: hami\ngpus: [{gpu: h100, per_node: 8}]"));
  EXPECT_EQ(plan["gpus"], 8);
  EXPECT_EQ(plan["placement"][7]["name"], "gpu-node-1/gpu7");
  EXPECT_EQ(plan["placement"][7]["gpu_index"], 7);
}

TEST(Plan, FindsThePackingThatFirstFitMisses) {
  const json plan = planned(fleet(light("a", "memory: 30GiB") + light("b", "memory: 30GiB") +
                                  light("c", "memory: 46GiB") + light("d", "memory: 46GiB")));
  EXPECT_EQ(plan["gpus"], 2);
  EXPECT_EQ(plan["lower_bound"],
            json::parse(R"({"cost": 2, "set_by": "memory", "gap": 0, "proven": true, "proven_cost": 2})"));
  EXPECT_EQ(plan["one_gpu_per_replica"], json::parse(R"({"gpus": 4, "cost": 4, "saving": 0.5})"));
}

TEST(Plan, ChoosesTheReplicasForADemand) {
  const json plan =
      planned(fleet(service("api", "demand: {every: 400us}, balancer: round-robin, slo: {p99: 5ms}", "1ms")));
  EXPECT_EQ(plan["services"][0]["replicas"], 3);
  EXPECT_EQ(plan["gpus"], 3);
  EXPECT_EQ(plan["lower_bound"]["set_by"], "time");
}

TEST(Plan, SpareCapacityAddsDemandAndIdleNodes) {
  const json plan =
      planned(fleet(service("api", "demand: {every: 400us}, balancer: round-robin, slo: {p99: 5ms}", "1ms"),
                    "gpus: [h100]\nspare: {demand: 50%, nodes: 1}"));
  // Four would be 94% busy, which the model's error of 10% does not allow.
  EXPECT_EQ(plan["gpus"], 5);
  EXPECT_EQ(plan["optimistic"]["gpus"], 4);
  EXPECT_EQ(plan["spare"]["gpus"], 1);
}

TEST(Plan, PlaysTheWholeOfARequestLog) {
  const Scratch folder;
  std::string log = "timestamp\n0\n";
  for (int row = 0; row < 3000; ++row) log += fmt::format("{}\n", 60 + row / 1500.0);
  const std::string demand = fmt::format("demand: {{trace: '{}'}}, balancer: round-robin, slo: {{p99: 5ms}}",
                                         folder.write("log.csv", log));
  EXPECT_EQ(planned(fleet(service("api", demand, "1ms")))["services"][0]["replicas"], 2);
}

TEST(Plan, HonoursKeepApartAndKeepAlone) {
  using Mixes = std::multiset<std::string>;
  EXPECT_EQ(mixes_of(planned(fleet(light("a", "replicas: 2") + light("b", "replicas: 1")))),
            (Mixes{"a+a+b"}));
  EXPECT_EQ(mixes_of(planned(fleet(light("a", "replicas: 2") + light("b", "keep_apart: a")))),
            (Mixes{"a+a", "b"}));
  EXPECT_EQ(mixes_of(planned(fleet(light("a", "replicas: 2, keep_apart: [a]") + light("b", "replicas: 1")))),
            (Mixes{"a+b", "a"}));
  EXPECT_EQ(mixes_of(planned(fleet(light("a", "replicas: 2, keep_alone: true") + light("b", "replicas: 2")))),
            (Mixes{"a", "a", "b+b"}));
}

TEST(Plan, PaysForTheDearGpuOnlyWhereItIsNeeded) {
  const std::string types = "gpus: [{gpu: h100, price: 4}, {gpu: l4, price: 0.7, slowdown: 4}]";
  EXPECT_EQ(planned(fleet(service("api", "demand: {poisson: 10/s}, slo: {p99: 50ms}", "1ms"), types))["cost"],
            0.7);
  EXPECT_EQ(planned(fleet(service("api", "demand: {poisson: 10/s}, slo: {p99: 3ms}", "1ms"), types))["cost"],
            4);
  EXPECT_EQ(planned(fleet(light("api", "gpus: h100"), types))["cost"], 4);
}

TEST(Plan, IsolationOfMemoryTakesMigInstances) {
  const std::string services = light("a", "isolation: memory, memory: 15GiB") +
                               light("b", "isolation: memory, memory: 2GiB, replicas: 3");
  EXPECT_EQ(planned(fleet(services))["gpus"], 4);
  const json plan = planned(fleet(services, "gpus: [h100, {gpu: h100, sharing: mig}]"));
  EXPECT_EQ(plan["gpus"], 1);
  EXPECT_EQ(plan["placement"][0]["tenants"][0]["mig_profile"], "1g.20gb");
  EXPECT_EQ(plan["checked_on_hardware"], false);
}

TEST(Plan, OnALargerNodeNoMixOfItsSlotsMayFail) {
  const std::string services =
      light("large", "memory: 50GiB, replicas: 2") + light("small", "memory: 20GiB, replicas: 2");
  EXPECT_EQ(planned(fleet(services, "platform: kubernetes\ngpus: [h100]"))["gpus"], 2);
  // On one node with two slots a GPU, the two large ones could meet.
  EXPECT_EQ(planned(fleet(services, "platform: kubernetes\ngpus: [{gpu: h100, per_node: 2}]"))["gpus"], 4);
}

TEST(Plan, AServiceThatFitsNowhereIsNamedAndTheRestIsPlaced) {
  const json plan = planned(fleet(light("huge", "memory: 90GiB") +
                                  service("hasty", "demand: {poisson: 50/s}, slo: {p99: 500us}", "1ms") +
                                  light("fine", "memory: 1GiB")),
                            1);
  EXPECT_EQ(plan["services"][0]["impossible"]["limit"], "memory");
  EXPECT_EQ(plan["services"][1]["impossible"]["limit"], "latency");
  EXPECT_EQ(mixes_of(plan), std::multiset<std::string>{"fine"});
  EXPECT_THAT(run_on_fleet("plan", fleet(light("huge", "memory: 90GiB"))).out, HasSubstr("NOT PLACED"));
}

TEST(Plan, TheExampleIsTheSameOnAnyNumberOfThreads) {
  const auto with_threads = [](const char* threads) {
    return run_cotenant({"plan", "configs/fleets/how-many-gpus.yaml", "--json", "--threads", threads});
  };
  const Outcome alone = with_threads("1");
  EXPECT_EQ(alone.exit_code, 0) << alone.err;
  EXPECT_EQ(alone.out, with_threads("3").out);
}

TEST(Fleet, FaultsAreNamedWithTheirLineByPlanAndCheck) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {fleet(light("api", "keep_apart: apy")),
       "fleet.yaml:4: services[0].keep_apart: there is no service `apy`"},
      {fleet(light("api", "gpus: a100")), "there is no GPU type `a100`"},
      {fleet(light("api", "demand: {poisson: 5/s}")), "either `demand`"},
      {fleet(service("api", "demand: {think: 1ms}")), "closed loop cannot be divided"},
      {fleet(light("api", "replicas: 2, max_replicas: 3")), "fixes the count"},
      {fleet(light("api", "replicas: 1") + light("api", "replicas: 1")), "is called `api` too"},
      {fleet(light("api", "replicas: 1"), "gpus: [{gpu: l4, sharing: mig}]"), "cannot do mig"},
      {fleet(light("api", "replicas: 1"), "gpus: [{gpu: h100, price: 3}, l4]"), "every GPU type a `price`"},
      {fleet(light("api", "replicas: 1"), "gpus: [{gpu: h100, per_node: 8}]"), "platform: kubernetes"},
      {fleet(light("api", "replicas: 1"), "platform: slurm\ngpus: [{gpu: h100, sharing: mps}]"),
       "do not use MPS"},
  };
  for (const auto& [text, message] : faults) {
    for (const char* command : {"plan", "check"}) {
      const Outcome outcome = run_on_fleet(command, text);
      EXPECT_EQ(outcome.exit_code, 2) << text;
      EXPECT_THAT(outcome.err, HasSubstr(message));
    }
  }
  EXPECT_EQ(run_on_fleet("check", fleet(light("api", "replicas: 1"))).exit_code, 0);
}

}  // namespace
}  // namespace cotenant::testing
