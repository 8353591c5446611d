#include <fmt/core.h>
#include <gmock/gmock.h>
#include <yaml-cpp/yaml.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/deploy/export_fixture.hpp"

namespace cotenant::testing {
namespace {

TEST_F(Export, TheDevicePluginGetsTheSlots) {
  const YAML::Node config = YAML::Load(exported({"device-plugin", sizing()}));
  EXPECT_EQ(config["version"].Scalar(), "v1");
  EXPECT_EQ(config["sharing"]["timeSlicing"]["resources"][0]["name"].Scalar(), "nvidia.com/gpu");
  EXPECT_EQ(config["sharing"]["timeSlicing"]["resources"][0]["replicas"].Scalar(), "3");
}

TEST_F(Export, ThePluginsOwnLimitsHold) {
  EXPECT_FALSE(YAML::Load(exported({"device-plugin", "--replicas", "1"}))["sharing"]);
  EXPECT_EQ(YAML::Load(exported({"device-plugin", "--replicas", "48", "--sharing",
                                 "mps"}))["sharing"]["mps"]["resources"][0]["replicas"]
                .Scalar(),
            "48");
  EXPECT_THAT(refusal({"device-plugin", "--replicas", "49", "--sharing", "mps"}), HasSubstr("at most 48"));
}

TEST_F(Export, OnlyWhatWasSimulatedIsExported) {
  EXPECT_THAT(refusal({"configmap", sizing("sharing: mps")}), HasSubstr("--platform kubernetes"));
  EXPECT_THAT(exported({"configmap", sizing("sharing: mps", {"--platform", "kubernetes"})}),
              HasSubstr("mps-3: |"));
  EXPECT_THAT(refusal({"configmap", sizing("time_slice: long")}), HasSubstr("cannot set the length"));
  EXPECT_THAT(refusal({"dra", sizing("sharing: one-process")}), HasSubstr("a process of its own"));
  EXPECT_THAT(refusal({"gres.conf", sizing("sharing: mps")}), HasSubstr("do not use MPS"));
  EXPECT_THAT(refusal({"mig-parted", sizing()}), HasSubstr("sharing: mig"));
  EXPECT_THAT(
      refusal({"deployments", sizing("", {}, tenant("other", "replicas: 1")), "--gpus-per-node", "2"}),
      HasSubstr("size again"));
}

TEST_F(Export, AnUnfinishedResultIsNeverExported) {
  const std::string released = "tests/fixtures/released/0.1.0/";
  constexpr std::string_view interrupt = R"([{"op": "replace", "path": "/interrupted", "value": true}])";
  for (const std::string& result :
       {patched(released + "sized", interrupt), patched(released + "planned", interrupt),
        patched(released + "sized", R"([{"op": "replace", "path": "/limited_by", "value": null}])")}) {
    for (const char* format : {"device-plugin", "configmap", "node-labels", "deployments", "dra",
                               "mig-parted", "gres.conf", "slurm.conf", "prometheus"})
      EXPECT_THAT(refusal({format, result}), HasSubstr("unfinished")) << format;
  }
  EXPECT_THAT(refusal({"prometheus", patched(released + "result", interrupt)}), HasSubstr("unfinished"));
}

TEST_F(Export, ACountSetByUnknownMemoryIsNotDeployed) {
  EXPECT_THAT(
      refusal({"configmap",
               patched(sized_by_0_1_0, R"([{"op": "replace", "path": "/memory_checked", "value": false}])")}),
      HasSubstr("give each its `memory`"));
}

TEST_F(Export, NodesPodsAndConfigurationsAgree) {
  const std::string result = mixed_plan();
  EXPECT_THAT(refusal({"device-plugin", result}), HasSubstr("export configmap"));
  const YAML::Node configs = YAML::Load(exported({"configmap", result}))["data"];

  std::map<std::string, int> free_slots;
  std::istringstream calls(calls_of("kubectl", exported({"node-labels", result})));
  for (std::string call; std::getline(calls, call);) {
    const auto label = [&](const std::string& key) {
      const std::size_t value = call.find(key + "=") + key.size() + 1;
      return call.substr(value, call.find(']', value) - value);
    };
    const YAML::Node config = YAML::Load(configs[label("nvidia.com/device-plugin.config")].Scalar());
    free_slots[label("cotenant/pool")] +=
        config["sharing"] ? config["sharing"]["timeSlicing"]["resources"][0]["replicas"].as<int>() : 1;
  }
  ASSERT_EQ(free_slots.size(), 3);

  std::map<std::string, int> replicas;
  for (const YAML::Node& deployment :
       YAML::LoadAll(exported({"deployments", result, "--image", "solo=registry.example/solo:1"}))) {
    const YAML::Node pod = deployment["spec"]["template"]["spec"];
    const YAML::Node terms = pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
                                ["nodeSelectorTerms"][0]["matchExpressions"];
    const std::string service = deployment["metadata"]["annotations"]["cotenant/service"].Scalar();
    free_slots.at(terms[0]["values"][0].Scalar()) -= deployment["spec"]["replicas"].as<int>();
    replicas[service] += deployment["spec"]["replicas"].as<int>();
    EXPECT_THAT(deployment["metadata"]["name"].Scalar(), MatchesRegex(label_pattern));
    EXPECT_THAT(pod["containers"][0]["name"].Scalar(), MatchesRegex(label_pattern));
    EXPECT_EQ(pod["containers"][0]["name"].Tag(), "!") << "unquoted, 123 would be a number";
    EXPECT_EQ(pod["containers"][0]["resources"]["limits"]["nvidia.com/gpu"].Scalar(), "1");
    EXPECT_EQ(terms.size(), service == "solo" ? 1 : 2) << "a mix needs its number of GPUs";
    EXPECT_EQ(pod["containers"][0]["image"].Scalar() == "registry.example/solo:1", service == "solo");
  }
  EXPECT_EQ(replicas, (std::map<std::string, int>{{std::string(awkward_name), 2}, {"123", 1}, {"solo", 2}}));
  for (const auto& [pool, slots] : free_slots) EXPECT_EQ(slots, 0) << pool;
}

TEST_F(Export, ASizingRepeatsOverNodesAndGpus) {
  const YAML::Node deployment =
      YAML::Load(exported({"deployments", sizing(), "--node", "a", "--node", "b", "--gpus-per-node", "4"}));
  EXPECT_EQ(deployment["spec"]["replicas"].Scalar(), "24");
}

TEST_F(Export, DraGivesEachGpuAClaimThatItsPodsShare) {
  const auto objects =
      YAML::LoadAll(exported({"dra", sizing("time_slice: long", {}, tenant("other", "replicas: 1"))}));
  ASSERT_EQ(objects.size(), 3);
  const YAML::Node parameters = objects[0]["spec"]["devices"]["config"][0]["opaque"]["parameters"];
  EXPECT_EQ(parameters["kind"].Scalar(), "GpuConfig");
  EXPECT_EQ(parameters["sharing"]["timeSlicingConfig"]["interval"].Scalar(), "Long");
  for (const int deployment : {1, 2}) {
    EXPECT_EQ(
        objects[deployment]["spec"]["template"]["spec"]["resourceClaims"][0]["resourceClaimName"].Scalar(),
        objects[0]["metadata"]["name"].Scalar());
  }
  EXPECT_THAT(exported({"dra", sizing("sharing: mps", {"--platform", "kubernetes"})}),
              HasSubstr("defaultActiveThreadPercentage: 33"));
  const std::string unequal =
      exported({"dra", sizing("sharing: mps", {}, tenant("other", "mps_threads: 20%"))});
  EXPECT_THAT(unequal, HasSubstr("defaultActiveThreadPercentage: 100"));
  EXPECT_THAT(unequal, HasSubstr("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE, value: \"20\""));
}

TEST_F(Export, MigLayoutsNameTheirInstancesEverywhere) {
  const std::string result = plan("gpus: [{gpu: h100, sharing: mig}]",
                                  tenant("a", "memory: 30GiB") + tenant("b", "memory: 1GiB, replicas: 3"));
  const std::string name = "cotenant-3x1g.10gb-1x3g.40gb";
  const YAML::Node layout = YAML::Load(exported({"mig-parted", result}))["mig-configs"][name][0];
  EXPECT_EQ(layout["mig-enabled"].Scalar(), "true");
  EXPECT_EQ(layout["devices"].Scalar(), "all");
  EXPECT_EQ((layout["mig-devices"].as<std::map<std::string, int>>()),
            (std::map<std::string, int>{{"1g.10gb", 3}, {"3g.40gb", 1}}));
  EXPECT_EQ(YAML::LoadAll(exported({"configmap", result}))[1]["data"]["config.yaml"].Scalar(),
            exported({"mig-parted", result}));
  EXPECT_THAT(exported({"node-labels", result}), HasSubstr("nvidia.com/mig.config=" + name));
  EXPECT_THAT(exported({"deployments", result}), HasSubstr("nvidia.com/mig-3g.40gb: 1"));
  EXPECT_THAT(exported({"dra", result}), HasSubstr(R"(profile == \"3g.40gb\")"));
  EXPECT_THAT(exported({"slurm.conf", result}), HasSubstr("Gres=gpu:1g.10gb:3,gpu:3g.40gb:1"));
}

TEST_F(Export, PromtoolAcceptsTheMetrics) {
  if (!installed("promtool")) GTEST_SKIP() << "needs promtool, from the package prometheus";
  const std::string sized = sizing();
  for (const std::string& result :
       {sized, mixed_plan(), result_of({"simulate", folder.path("scenario.yaml")})}) {
    const std::string metrics = exported({"prometheus", result});
    EXPECT_THAT(
        metrics,
        ContainsRegex(R"(cotenant_latency_seconds\{scenario=.*source="simulated".*statistic="p99"\} [0-9])"));
    const Outcome check = shell("promtool check metrics < " + folder.write("cotenant.prom", metrics));
    EXPECT_EQ(check.exit_code, 0) << check.err << metrics;
  }
  EXPECT_THAT(exported({"prometheus", sized}),
              ContainsRegex(R"(cotenant_max_replicas\{[^}]*tenant="api"[^}]*\} 3)"));
}

TEST_F(Export, JobsRunTheScenarioWhateverItsFileIsCalled) {
  const std::string text = "version: 1\ntenants:\n" + tenant("api", "replicas: 2");
  const std::string file = folder.write(std::string(awkward_name) + ".yaml", text);
  EXPECT_EQ(calls_of("cotenant", exported({"sbatch", file})),
            fmt::format("[run][{}][--device][cuda:0][--out][result-7]\n", file));
  EXPECT_EQ(calls_of("cotenant", exported({"sbatch"})), "[calibrate][--out][profile-7.yaml]\n");

  const auto objects = YAML::LoadAll(exported({"job", file, "--image", "tools:1"}));
  const std::vector<unsigned char> carried =
      YAML::DecodeBase64(objects.at(0)["binaryData"]["file-1"].Scalar());
  EXPECT_EQ(std::string(carried.begin(), carried.end()), text);
  const YAML::Node pod = objects.at(1)["spec"]["template"]["spec"];
  EXPECT_EQ(pod["volumes"][1]["configMap"]["items"][0]["path"].Scalar(), std::string(awkward_name) + ".yaml");
  EXPECT_THAT(pod["containers"][0]["command"][2].Scalar(),
              HasSubstr(R"('/scenario/Ünï "x" \ $$(touch y) `z` #: {a} '\''.yaml')"));
  EXPECT_EQ(pod["containers"][0]["resources"]["requests"]["cpu"].Scalar(), "3");
}

TEST_F(Export, AJobCarriesTracesOrSaysWhyNot) {
  const std::string file =
      folder.write("traced.yaml", "version: 1\ntenants: [{name: api, workload: {trace: trace.json}}]\n");
  folder.write("trace.json", "{}");
  EXPECT_THAT(exported({"job", file, "--image", "tools:1"}), HasSubstr("path: \"trace.json\""));
  folder.write("trace.json", std::string(2 << 20, ' '));
  EXPECT_THAT(refusal({"job", file, "--image", "tools:1"}), HasSubstr("--volume-claim"));
  EXPECT_THAT(exported({"job", file, "--image", "tools:1", "--volume-claim", "traces"}),
              HasSubstr("claimName: \"traces\""));
  EXPECT_THAT(refusal({"job"}), HasSubstr("--image"));
}

TEST_F(Export, BadInputLosesNothing) {
  const std::string result = sizing();
  const std::string summary = contents_of(result + "/summary.json");
  EXPECT_THAT(refusal({"configmap"}), HasSubstr("--replicas"));
  EXPECT_THAT(refusal({"configmap", folder.path("absent")}), HasSubstr("cannot read it"));
  EXPECT_THAT(refusal({"configmap", folder.path("scenario.yaml")}), HasSubstr("not valid JSON"));
  EXPECT_THAT(refusal({"configmap", folder.write("cut.json", summary.substr(0, 300))}),
              HasSubstr("cut short"));
  EXPECT_THAT(refusal({"configmap", folder.write("bare.json", R"({"version": 1, "kind": "plan"})")}),
              HasSubstr("not a result"));
  EXPECT_THAT(refusal({"configmap", result_of({"simulate", folder.path("scenario.yaml")})}),
              HasSubstr("`size` and `plan`"));
  EXPECT_THAT(refusal({"slurm.conf", result, "--node", "a b\nc"}), HasSubstr("--node"));
  EXPECT_THAT(refusal({"node-labels", mixed_plan(), "--node", "one"}), HasSubstr("3 nodes"));
  EXPECT_THAT(refusal({"deployments", result, "--image", "apy=x"}), HasSubstr("api"));
  EXPECT_THAT(refusal({"configmap", result, "--out", result + "/summary.json"}), HasSubstr("--out"));
  EXPECT_EQ(contents_of(result + "/summary.json"), summary);
}

TEST_F(Export, TheGuideEndsInAConfigMap) {
  std::filesystem::copy_file("tests/fixtures/h100/pytorch/resnet50_b1.json.gz", folder.path("trace.json.gz"));
  std::string log = "timestamp,status\n";
  for (int row = 0; row < 2400; ++row)
    log += fmt::format("{:.4f},200\n", 1.7e9 + row / 240.0 + (row * 37 % 11) / 1000.0);
  folder.write("requests.csv", log);

  const Outcome outcome = follow("docs/guide.md");
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err << outcome.out;
  const int slots =
      nlohmann::json::parse(contents_of(folder.path("sized/summary.json")))["placement"][0]["slots"];
  const YAML::Node config =
      YAML::Load(YAML::LoadFile(folder.path("configmap.yaml"))["data"].begin()->second.Scalar());
  EXPECT_GE(slots, 2);
  EXPECT_EQ(config["sharing"]["timeSlicing"]["resources"][0]["replicas"].as<int>(), slots);
}

TEST_F(Export, TheSlowNodeGuideEndsWithTheNeighbourMovedAway) {
  std::filesystem::create_directory(folder.path("now"));
  folder.write("now/summary.json", contents_of("tests/fixtures/h100/observe/training.json"));
  const Outcome outcome = follow("docs/slow-node-guide.md");
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err << outcome.out;
  EXPECT_THAT(outcome.out, ::testing::HasSubstr("With train_vit.py on another GPU, convnext.py meets"));
  EXPECT_THAT(outcome.out, ::testing::HasSubstr("The current placement does not hold. After 1 move"));
}

TEST_F(Export, ThePipelineGuideFailsOnlyTheSlowerModel) {
  const Outcome outcome = follow("docs/pipeline-guide.md");
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err << outcome.out;
  EXPECT_THAT(outcome.out, HasSubstr("\nexit code 1\n"));
  EXPECT_THAT(outcome.out, HasSubstr("\napi misses its SLO\n"));
  const nlohmann::json change = nlohmann::json::parse(contents_of(folder.path("change/summary.json")));
  EXPECT_EQ(change["tenants"][0]["slo_met"], nlohmann::json({{"a", true}, {"b", false}}));
}

TEST_F(Export, TheWeeklyRoutineChangesOnlyWhatMoves) {
  const Outcome outcome = follow("docs/replanning.md");
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err << outcome.out;
  const nlohmann::json moves =
      nlohmann::json::parse(contents_of(folder.path("planned/summary.json")))["moves"];
  ASSERT_EQ(moves.size(), 1);
  EXPECT_THAT(contents_of(folder.path("deployments.yaml")),
              ::testing::HasSubstr(fmt::format("{}-{}", moves[0]["service"].get<std::string>(),
                                               moves[0]["to"].get<std::string>())));
}

}  // namespace
}  // namespace cotenant::testing
