#include <boost/random/uniform_int_distribution.hpp>
#include <map>

#include "base/random.hpp"
#include "tests/planning/fleets.hpp"

namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;
// By node and service.
using Replicas = std::map<std::string, std::map<std::string, int>>;

Replicas replicas_in(const json& placement) {
  Replicas replicas;
  for (const json& node : placement) {
    for (const json& tenant : node["tenants"]) replicas[node["name"]][tenant["name"]] = tenant["replicas"];
  }
  return replicas;
}

class Replan : public ::testing::Test {
 protected:
  json plan(const std::string& text, const std::string& out, std::vector<std::string> options = {},
            int exit_code = 0) {
    options.insert(options.begin(),
                   {"plan", folder_.write("fleet.yaml", text), "--json", "--out", folder_.path(out)});
    const Outcome outcome = run_cotenant(options);
    EXPECT_EQ(outcome.exit_code, exit_code) << outcome.err << outcome.out.substr(0, 600);
    return outcome.json();
  }
  json replan(const std::string& text, std::vector<std::string> options = {}, int exit_code = 0) {
    options.insert(options.end(), {"--from", folder_.path("before")});
    return plan(text, "after", options, exit_code);
  }

  // Makes the moves one by one. `check` sees each state, also that in which a replica runs on both nodes.
  static void follow(const json& result, const std::function<void(const Replicas&)>& check = {}) {
    Replicas now = replicas_in(result["previous_placement"]);
    for (const json& move : result["moves"]) {
      if (!move["to"].is_null()) ++now[move["to"]][move["service"]];
      if (check) check(now);
      if (move["from"].is_null()) continue;
      auto& node = now[move["from"]];
      ASSERT_GT(node[move["service"]], 0) << move;
      if (--node[move["service"]] == 0) node.erase(move["service"].get<std::string>());
      if (node.empty()) now.erase(move["from"].get<std::string>());
      if (check) check(now);
    }
    EXPECT_EQ(now, replicas_in(result["placement"]));
  }

  Scratch folder_;
};

std::string sixty_services(int grown) {
  Random random = random_for(1, "sixty");
  const auto among = [&](std::vector<int> values) { return values[random() % values.size()]; };
  std::string services;
  for (int index = 0; index < 60; ++index) {
    const int block = among({400, 800, 1500, 2500});
    const double rate = among({30, 60, 100, 200}) * (index == grown ? 1.4 : 1);
    const int bound = among({8, 15, 30}) * block;
    services += service(fmt::format("s{}", index),
                        fmt::format("demand: {{poisson: {}/s}}, slo: {{p95: {}us}}, memory: {}GiB", rate,
                                    bound, among({1, 4, 16})),
                        fmt::format("{}us", block));
  }
  return services;
}

TEST_F(Replan, FewOfSixtyServicesMoveWhenOneGrowsAndOneIsAdded) {
  const std::string keys = "duration: 1s\ngpus: [h100]";
  const json before = plan(fleet(sixty_services(-1), keys), "before");
  const json same = replan(fleet(sixty_services(-1), keys));
  EXPECT_EQ(same["current"]["holds"], true);
  EXPECT_EQ(same["moves"], json::array());
  EXPECT_EQ(replicas_in(same["placement"]), replicas_in(before["placement"]));

  int replicas = 0;
  int busiest = 0;
  const auto rate_of = [&](int index) {
    return before["services"][index]["rate_rps"].get<double>() *
           before["services"][index]["replicas"].get<int>();
  };
  for (int index = 0; index < 60; ++index) {
    replicas += before["services"][index]["replicas"].get<int>();
    if (rate_of(index) > rate_of(busiest)) busiest = index;
  }
  const json after = replan(fleet(
      sixty_services(busiest) + service("new", "demand: {poisson: 100/s}, slo: {p95: 15ms}", "1ms"), keys));
  EXPECT_EQ(after["current"]["holds"], false);
  EXPECT_FALSE(after["current"]["faults"][0]["node"].is_null()) << "the growth broke no node";
  EXPECT_LE(10 * std::ssize(after["moves"]), replicas);
  for (const json& node : after["placement"]) EXPECT_EQ(node["worst_gpu"]["marginal"], false);
  follow(after);
}

TEST_F(Replan, OneReplicaLeavesANodeThatHasOutgrownItsMemory) {
  plan(fleet(light("a", "memory: 30GiB") + light("b", "memory: 30GiB") + light("c", "memory: 10GiB")),
       "before");
  const json after = replan(fleet(light("a", "memory: 45GiB, pinned: true") + light("b", "memory: 30GiB") +
                                  light("c", "memory: 10GiB, pinned: true")));
  EXPECT_EQ(after["moves"], json::parse(R"([{"service": "b", "from": "gpu-node-1", "to": "gpu-node-2"}])"));
  EXPECT_THAT(after["current"]["faults"][0]["text"].get<std::string>(), HasSubstr("not enough memory"));
  EXPECT_EQ(after["current"]["saving"], -1);
}

TEST_F(Replan, AServiceThatIsGoneStopsAndMoreMovesSaveItsRoom) {
  plan(fleet(light("a", "memory: 50GiB") + light("b", "memory: 50GiB")), "before");
  const std::string smaller = fleet(light("a", "memory: 10GiB") + light("b", "memory: 10GiB"));
  const json kept = replan(smaller);
  EXPECT_EQ(kept["moves"].size(), 0);
  EXPECT_EQ(kept["more_moves"], json::parse(R"([{"moves": 1, "gpus": 1, "cost": 1, "saving": 0.5}])"));
  const json packed = replan(smaller, {"--moves", "1"});
  EXPECT_EQ(packed["gpus"], 1);
  follow(packed);
  const json alone = replan(fleet(light("a", "memory: 50GiB")));
  ASSERT_EQ(alone["moves"].size(), 1);
  EXPECT_EQ(alone["moves"][0]["service"], "b");
  EXPECT_EQ(alone["moves"][0]["to"], nullptr);
  EXPECT_EQ(alone["current"]["gpus"], 2);
}

TEST_F(Replan, NoOrderOfMovesOverfillsAGpuOrTakesAServiceBelowItsMinimum) {
  std::int64_t moves = 0;
  for (int seed = 0; seed < 16; ++seed) {
    Random random = random_for(seed, "memory");
    std::map<std::string, int> gibibytes;
    const auto services = [&] {
      std::string text;
      for (int index = 0; index < 7; ++index) {
        const std::string name = fmt::format("s{}", index);
        gibibytes[name] = boost::random::uniform_int_distribution<>(8, 50)(random);
        text += light(name, fmt::format("memory: {}GiB, replicas: {}", gibibytes[name], 1 + index / 5));
      }
      return fleet(text, "duration: 300ms\ngpus: [h100]");
    };
    plan(services(), "before");
    const json after = replan(services(), {"--moves", seed % 2 == 0 ? "0" : "100"});
    moves += std::ssize(after["moves"]);
    // A node that has outgrown its memory before the moves is not their fault, unless they add to it.
    Replicas last = replicas_in(after["previous_placement"]);
    follow(after, [&](const Replicas& now) {
      std::map<std::string, int> running;
      for (const auto& [node, replicas] : now) {
        int held = 0;
        bool has_grown = false;
        for (const auto& [name, count] : replicas) {
          held += count * gibibytes[name];
          running[name] += count;
          has_grown |= count > last[node][name];
        }
        EXPECT_TRUE(!has_grown || held <= 79) << seed << " " << node;
      }
      for (int index = 0; index < 7; ++index)
        EXPECT_GE(running[fmt::format("s{}", index)], 1 + index / 5) << seed;
      last = now;
    });
  }
  EXPECT_GE(moves, 12);
}

TEST_F(Replan, ARunningServiceWithNoPlaceIsNotStopped) {
  plan(fleet(light("a", "memory: 30GiB") + light("b", "memory: 30GiB")), "before");
  const json after = replan(
      fleet(light("a", "memory: 50GiB") + light("b", "memory: 50GiB"), "gpus: [{gpu: h100, count: 1}]"), {},
      1);
  EXPECT_EQ(after["moves"], json::array());
  EXPECT_THAT(after["text"].get<std::string>(), HasSubstr("runs now, and has no place"));
  EXPECT_EQ(after["gpu_types"][0]["gpus_short"], 1);
}

TEST_F(Replan, AMigInstanceThatIsOutgrownEmptiesItsGpuAndOneTooLargeStays) {
  const auto with = [](const char* memory) {
    return fleet(light("a", "memory: 15GiB") + light("b", memory), "gpus: [{gpu: h100, sharing: mig}]");
  };
  plan(with("memory: 15GiB"), "before");
  const json smaller = replan(with("memory: 2GiB"));
  EXPECT_EQ(smaller["moves"], json::array());
  EXPECT_EQ(smaller["placement"][0]["tenants"][1]["mig_profile"], "1g.20gb");
  const json larger = replan(with("memory: 30GiB"));
  EXPECT_EQ(larger["current"]["faults"][0]["text"],
            "b needs a MIG instance of 3g.40gb, and has one of 1g.20gb");
  EXPECT_EQ(larger["moves"].size(), 4);
  bool was_empty = false;
  follow(larger, [&](const Replicas& now) {
    was_empty |= !now.contains("gpu-node-1");
    EXPECT_LE(now.size(), 2) << "one further GPU takes both";
    for (const char* name : {"a", "b"})
      EXPECT_TRUE(std::ranges::any_of(now, [&](const auto& node) { return node.second.contains(name); }))
          << name;
  });
  EXPECT_TRUE(was_empty);
  EXPECT_THAT(larger["caveats"].dump(), HasSubstr("gpu-node-1 after move 2"));
  EXPECT_EQ(
      run_cotenant({"compare", folder_.path("before"), folder_.path("after"), "--json"}).json()["moves"], 2);
}

TEST_F(Replan, NoServiceGoesDownForAnotherMigLayout) {
  const auto mig = [](const char* more) {
    return fmt::format("gpus: [{{gpu: h100, sharing: mig{}}}]", more);
  };
  const std::string two = light("a", "memory: 15GiB") + light("b", "memory: 15GiB");
  plan(fleet(two, mig("")), "before");
  const std::string three = two + light("c", "memory: 15GiB");
  const json added = replan(fleet(three, mig("")));
  EXPECT_EQ(added["moves"], json::parse(R"([{"service": "c", "from": null, "to": "gpu-node-2"}])"));
  EXPECT_EQ(added["more_moves"][0]["gpus"], 1);
  const json no_room = replan(fleet(three, mig(", count: 1")), {}, 1);
  EXPECT_EQ(no_room["moves"], json::array());
  EXPECT_THAT(no_room["text"].get<std::string>(), HasSubstr("no GPU on which"));
  const json retired = replan(fleet(light("a", "memory: 15GiB"), mig("")));
  EXPECT_EQ(retired["moves"].size(), 3) << "b stops, and a waits elsewhere while the layout changes";
}

TEST_F(Replan, ASwapTakesAFreeGpuOfAnotherTypeAsItsLayBy) {
  const auto on = [](const char* a, const char* b) {
    return fleet(light("a", fmt::format("memory: 50GiB, pin_to: {}", a)) +
                     light("b", fmt::format("memory: 50GiB, pin_to: {}", b)),
                 "gpus: [{gpu: h100, price: 1, count: 2}, {gpu: h100, name: spare, price: 2}]");
  };
  plan(on("left", "right"), "before");
  const json after = replan(on("right", "left"));
  EXPECT_EQ(after["moves"].size(), 3);
  follow(after);
}

TEST_F(Replan, APinThatCannotBeKeptIsNamed) {
  const std::string large = "platform: hami\ngpus: [{gpu: h100, per_node: 8}]";
  for (const char* pin : {"pin_to: node", "pin_to: node/gpu8"})
    EXPECT_THAT(run_on_fleet("plan", fleet(light("a", pin), large)).err,
                HasSubstr("from node/gpu0 to node/gpu7"));
  const std::string services = light("a", "pinned: true") + light("b", "replicas: 1");
  plan(fleet(services), "before");
  const json after = replan(fleet(services, "gpus: [{gpu: h100, count: 0}, h200]"), {}, 1);
  EXPECT_THAT(after["services"][0]["impossible"]["text"].get<std::string>(),
              HasSubstr("pinned to gpu-node-1"));
  EXPECT_EQ(after["services"][1]["replicas"], 1);
  EXPECT_THAT(run_cotenant({"export", "deployments", folder_.path("after")}).err, HasSubstr("no safe way"));
}

TEST_F(Replan, ATypeIsRetiredWithACountOfZero) {
  plan(fleet(light("a", "replicas: 2")), "before");
  const Outcome unknown = run_on_fleet("plan", fleet(light("a", "replicas: 2"), "gpus: [h200]"),
                                       {"--from", folder_.path("before")});
  EXPECT_EQ(unknown.exit_code, 2);
  EXPECT_THAT(unknown.err, HasSubstr("`count: 0`"));
  const json after = replan(fleet(light("a", "replicas: 2"), "gpus: [{gpu: h100, count: 0}, h200]"));
  EXPECT_EQ(after["placement"][0]["type"], "h200");
  EXPECT_EQ(after["moves"].size(), 2);
  follow(after);
}

TEST_F(Replan, ANodeTakenOutAsAScenarioSimulatesAsItWasPlanned) {
  std::string log = "timestamp\n";
  for (int row = 0; row < 6000; ++row) log += fmt::format("{}\n", 0.5 + row / 1500.0);
  folder_.write("log.csv", log);
  const json before =
      plan(fleet(service("api", "demand: {trace: log.csv}, balancer: round-robin, slo: {p99: 5ms}", "1ms")),
           "before");
  ASSERT_EQ(before["services"][0]["replicas"], 2);
  const Outcome written = run_cotenant(
      {"plan", folder_.path("fleet.yaml"), "--from", folder_.path("before"), "--scenario", "gpu-node-2"});
  const Scratch elsewhere;
  const json tenant =
      run_cotenant({"simulate", elsewhere.write("node.yaml", written.out), "--json"}).json()["tenants"][0];
  EXPECT_EQ(tenant["requests"], 3000);
  EXPECT_NEAR(tenant["latency_us"]["p99"],
              before["placement"][1]["worst_gpu"]["tenants"][0]["latency_us"]["p99"], 20);
  EXPECT_THAT(run_cotenant({"plan", folder_.path("fleet.yaml"), "--from", folder_.path("before"),
                            "--scenario", "gpu-node-9"})
                  .err,
              HasSubstr("has no node `gpu-node-9`"));
}

TEST_F(Replan, TwoPlansAreComparedByGpusReplicasAndMoves) {
  plan(fleet(light("a", "memory: 50GiB")), "before");
  replan(fleet(light("a", "memory: 50GiB, replicas: 3")));
  const json compared =
      run_cotenant({"compare", folder_.path("before"), folder_.path("after"), "--json"}).json();
  EXPECT_EQ(compared["moves"], 2);
  EXPECT_EQ(
      compared["figures"][0],
      json::parse(R"({"figure": "gpus", "of": null, "label": "GPUs", "a": 1, "b": 3, "difference": 2})"));
  EXPECT_EQ(
      compared["figures"].back(),
      json::parse(
          R"({"figure": "replicas", "of": "a", "label": "replicas of a", "a": 1, "b": 3, "difference": 2})"));
}

TEST_F(Replan, TwoSizingsAreComparedByWhatDiffers) {
  for (const char* gpu : {"h100", "h200"}) {
    const std::string file = folder_.write(
        "s.yaml", fmt::format("version: 1\ngpu: {}\ntenants:\n{}", gpu, light("a", "memory: 30GiB")));
    run_cotenant({"size", file, "--out", folder_.path(gpu)});
  }
  const json compared =
      run_cotenant({"compare", folder_.path("h100"), folder_.path("h200"), "--json"}).json();
  EXPECT_EQ(compared["differing_settings"][0]["setting"], "GPU");
  EXPECT_EQ(
      compared["figures"][1],
      json::parse(
          R"({"figure": "max_replicas", "of": null, "label": "most replicas", "a": 2, "b": 4, "difference": 2})"));
  plan(fleet(light("a", "replicas: 1")), "before");
  EXPECT_THAT(run_cotenant({"compare", folder_.path("h100"), folder_.path("before")}).err,
              HasSubstr("give two of one kind"));
}

}  // namespace
}  // namespace cotenant::testing
