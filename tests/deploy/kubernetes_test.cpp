#include <yaml-cpp/yaml.h>

#include "tests/deploy/export_fixture.hpp"

// What the cluster does with the exported objects, beyond accepting them.
namespace cotenant::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr const char* mig_and_mps = "tests/fixtures/faults/exports/mig-and-mps.fleet.yaml";
constexpr const char* v100_32gb = "tests/fixtures/faults/exports/v100-32gb.yaml";

class Kubernetes : public Export {
 protected:
  static std::vector<YAML::Node> deployments(const Words& arguments) {
    std::vector<YAML::Node> objects = YAML::LoadAll(exported(arguments));
    std::vector<YAML::Node> found;
    for (const YAML::Node& object : objects) {
      if (object["kind"].Scalar() == "Deployment") found.push_back(object["spec"]);
    }
    EXPECT_THAT(found, Not(IsEmpty()));
    return found;
  }

  static std::vector<int> pod_counts(const Words& arguments) {
    std::vector<int> counts;
    for (const YAML::Node& spec : deployments(arguments)) counts.push_back(spec["replicas"].as<int>());
    return counts;
  }

  static Words user_ids(const Words& arguments) {
    Words ids;
    for (const YAML::Node& spec : deployments(arguments)) {
      const YAML::Node context = spec["template"]["spec"]["securityContext"];
      ids.push_back(context ? context["runAsUser"].Scalar() : "");
    }
    return ids;
  }

  static Words selectors(const std::string& result) {
    const YAML::Node claim = YAML::Load(exported({"dra", result}));
    Words expressions;
    for (const YAML::Node& selector : claim["spec"]["devices"]["requests"][0]["exactly"]["selectors"])
      expressions.push_back(selector["cel"]["expression"].Scalar());
    return expressions;
  }

  static std::string warnings(const Words& arguments) {
    Words command{"export"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    const Outcome outcome = run_cotenant(command);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return outcome.err;
  }

  // Labels the nodes of a cluster whose ClusterPolicy has this mig.strategy. Prints the labelling calls.
  Outcome label_nodes(const std::string& result, const std::string& strategy) const {
    folder.write("kubectl",
                 "#!/bin/sh\nif [ $1 = get ]; then printf %s \"$STRATEGY\"; else echo \"$@\"; fi\n");
    return shell(fmt::format("cd {0}; chmod +x kubectl; PATH={0}:$PATH sh {1}", folder.path(),
                             folder.write("labels.sh", exported({"node-labels", result}))),
                 {"STRATEGY=" + strategy});
  }

  // As version 0.1.0 would have stored it.
  std::string stored_mps_sizing(std::string_view card, int replicas) {
    return patched(sized_by_0_1_0, fmt::format(R"([
        {{"op": "replace", "path": "/placement/0/sharing", "value": "mps"}},
        {{"op": "replace", "path": "/placement/0/gpu/name", "value": "{0}"}},
        {{"op": "replace", "path": "/placement/0/slots", "value": {1}}},
        {{"op": "replace", "path": "/placement/0/tenants/0/replicas", "value": {1}}}])",
                                               card, replicas));
  }
};

// The plugin takes its strategy from the ClusterPolicy, or else from its node's entry. It stops on `mixed`
// with MPS, and offers instances by profile only under `mixed`.
TEST_F(Kubernetes, ThePluginStartsOnMigNodesAndOnMpsNodes) {
  const std::string result = result_of({"plan", mig_and_mps});
  const std::string text = exported({"configmap", result});
  const std::size_t patch = text.find("-p '") + 4;
  auto policy = nlohmann::json::parse(R"({"spec": {"mig": {"strategy": "single"}}})");
  policy.merge_patch(nlohmann::json::parse(text.substr(patch, text.find('\'', patch) - patch)));
  EXPECT_EQ(policy, nlohmann::json::parse(R"({"spec": {"mig": {},
      "devicePlugin": {"config": {"name": "cotenant-device-plugin"}}, "migManager": {"config": {"name": "cotenant-mig-parted"}}}})"));

  const YAML::Node entries = YAML::Load(text)["data"];
  std::map<bool, std::string> strategy_by_mps;
  for (const auto& entry : entries) {
    const YAML::Node config = YAML::Load(entry.second.Scalar());
    strategy_by_mps[config["sharing"] && config["sharing"]["mps"]] = config["flags"]["migStrategy"].Scalar();
  }
  EXPECT_EQ(strategy_by_mps, (std::map<bool, std::string>{{false, "mixed"}, {true, "none"}}));

  const Outcome labelled = label_nodes(result, "");
  EXPECT_EQ(labelled.exit_code, 0) << labelled.err;
  EXPECT_THAT(labelled.out, ContainsRegex("config=mps-[0-9]+ nvidia.com/mig.config=all-disabled\n"));
  EXPECT_THAT(labelled.out, HasSubstr("config=mig-mixed nvidia.com/mig.config=cotenant-"));
  for (const char* strategy : {"none", "single", "mixed"}) {
    const Outcome stopped = label_nodes(result, strategy);
    EXPECT_EQ(stopped.exit_code, 1) << strategy;
    EXPECT_EQ(stopped.out, "");
    EXPECT_THAT(stopped.err, HasSubstr(R"({"mig": {"strategy": null}})"));
  }
}

TEST_F(Kubernetes, AHarmlessStrategyMayStay) {
  EXPECT_EQ(label_nodes(stored_mps_sizing("NVIDIA L4", 2), "single").exit_code, 0);
  EXPECT_EQ(label_nodes(stored_mps_sizing("NVIDIA L4", 2), "mixed").exit_code, 1);
  EXPECT_EQ(label_nodes("tests/fixtures/released/0.1.0/planned", "mixed").exit_code, 0);
  EXPECT_THAT(label_nodes(sized_by_0_1_0, "mixed").out, HasSubstr("nvidia.com/mig.config=all-disabled"));
}

TEST_F(Kubernetes, MpsTakesSixteenReplicasBeforeTuring) {
  for (const char* format : {"device-plugin", "configmap", "node-labels", "deployments"}) {
    EXPECT_THAT(refusal({format, stored_mps_sizing("Tesla V100-SXM2-16GB", 17)}), HasSubstr("at most 16"));
    EXPECT_THAT(refusal({format, stored_mps_sizing("Tesla T4", 49)}), HasSubstr("at most 48"));
  }
  EXPECT_THAT(exported({"device-plugin", stored_mps_sizing("Tesla V100-SXM2-16GB", 16)}),
              HasSubstr("replicas: 16"));
  EXPECT_THAT(exported({"device-plugin", stored_mps_sizing("Tesla T4", 48)}), HasSubstr("replicas: 48"));
  EXPECT_THAT(refusal({"device-plugin", stored_mps_sizing("Unheard Of", 17)}), HasSubstr("does not state"));
  EXPECT_THAT(warnings({"device-plugin", "--replicas", "17", "--sharing", "mps"}), HasSubstr("at most 16"));
  EXPECT_EQ(warnings({"device-plugin", "--replicas", "16", "--sharing", "mps"}), "");
}

TEST_F(Kubernetes, AResultStatesTheGenerationOfItsOwnCard) {
  const std::string result = sizing("sharing: mps", {"--platform", "kubernetes"});
  EXPECT_THAT(exported({"device-plugin", patched(result, R"([
      {"op": "replace", "path": "/placement/0/gpu/name", "value": "Unheard Of"},
      {"op": "replace", "path": "/placement/0/slots", "value": 17}])")}),
              HasSubstr("replicas: 17"));
}

TEST_F(Kubernetes, PodsUnderMpsHaveOneUserId) {
  const std::string result =
      sizing("sharing: mps", {"--platform", "kubernetes"}, tenant("other", "replicas: 1"));
  for (const char* format : {"deployments", "dra"}) {
    EXPECT_THAT(user_ids({format, result}), ElementsAre("1000", "1000"));
    EXPECT_THAT(user_ids({format, result, "--run-as-user", "0"}), ElementsAre("0", "0"));
    EXPECT_THAT(user_ids({format, sized_by_0_1_0}), ElementsAre(""));
  }
  EXPECT_THAT(refusal({"dra", result, "--run-as-user=-1"}), HasSubstr("--run-as-user"));
}

TEST_F(Kubernetes, PodsRequestTheCoresThatTheAnswerAssumes) {
  const auto with_cores = [&](std::string_view cores) {
    return patched(
        sized_by_0_1_0,
        fmt::format(R"([{{"op": "add", "path": "/placement/0/tenants/0/cpu_cores", "value": {}}}])", cores));
  };
  for (const char* format : {"deployments", "dra"}) {
    const auto request = [&](const std::string& result) {
      return deployments({format, result})
          .at(0)["template"]["spec"]["containers"][0]["resources"]["requests"]["cpu"]
          .Scalar();
    };
    EXPECT_EQ(request(sized_by_0_1_0), "1");
    EXPECT_EQ(request(with_cores("4")), "4");
    EXPECT_EQ(request(with_cores("0.63")), "630m");
  }
  for (const char* wrong : {"-1", "1e30", "\"two\""})
    EXPECT_THAT(refusal({"deployments", with_cores(wrong)}), HasSubstr("cpu_cores"));
}

TEST_F(Kubernetes, AClaimSelectsTheMemoryThatWasSimulated) {
  EXPECT_THAT(
      selectors(result_of({"size", v100_32gb, "--platform", "dra", "--max-replicas", "2"})),
      ElementsAre(R"(device.attributes['gpu.nvidia.com'].productName.startsWith("Tesla V100-SXM2-") && )"
                  R"(device.attributes['gpu.nvidia.com'].productName.endsWith("GB"))",
                  "device.capacity['gpu.nvidia.com'].memory.compareTo(quantity('32510Mi')) >= 0"));
  EXPECT_THAT(selectors(sizing()),
              ElementsAre(HasSubstr(R"(productName == "NVIDIA H100 80GB HBM3")"), HasSubstr("'81079Mi'")));
}

TEST_F(Kubernetes, NoNewPodMeetsATerminatingOneWithoutRoomForBoth) {
  const std::string full = sizing();
  const YAML::Node strategy = deployments({"dra", full}).at(0)["strategy"];
  EXPECT_EQ(strategy["type"].Scalar(), "Recreate");
  EXPECT_FALSE(strategy["rollingUpdate"]);
  EXPECT_THAT(warnings({"dra", full}), HasSubstr("A rollout of api means an outage: the GPU has no room"));
  EXPECT_THAT(warnings({"dra", full, "--gpus-per-node", "2"}), HasSubstr("its 2 Deployments one at a time"));
  EXPECT_THAT(warnings({"deployments", full}), Not(HasSubstr("outage"))) << "the plugin's slots make it wait";

  const std::string roomy = plan("gpus: [h100]", tenant("api", "replicas: 3"));
  EXPECT_EQ(deployments({"dra", roomy}).at(0)["strategy"]["rollingUpdate"]["maxSurge"].Scalar(), "0");
  EXPECT_THAT(warnings({"dra", roomy}), Not(HasSubstr("outage")));
  const std::string unknown =
      patched(roomy, R"([{"op": "replace", "path": "/memory_checked", "value": false}])");
  EXPECT_EQ(deployments({"dra", unknown}).at(0)["strategy"]["type"].Scalar(), "Recreate");
}

TEST_F(Kubernetes, TheRolloutOfASingleReplicaIsCalledAnOutage) {
  const std::string result =
      plan("gpus: [h100]", tenant("lone", "replicas: 1") + tenant("pair", "replicas: 2"));
  for (const char* format : {"deployments", "dra"}) {
    EXPECT_THAT(warnings({format, result}),
                HasSubstr("A rollout of lone means an outage: its single replica"));
    EXPECT_THAT(warnings({format, result}), Not(HasSubstr("rollout of pair")));
  }
}

TEST_F(Kubernetes, ADividedDemandKeepsItsCountOnAnyNodes) {
  const std::string stored = patched(sized_by_0_1_0, R"([
      {"op": "replace", "path": "/divided", "value": true},
      {"op": "replace", "path": "/placement/0/gpus", "value": 8},
      {"op": "replace", "path": "/placement/0/slots", "value": 4},
      {"op": "replace", "path": "/placement/0/tenants/0/replicas", "value": 32}])");
  for (const char* format : {"deployments", "dra"}) {
    EXPECT_THAT(pod_counts({format, stored}), ElementsAre(4));
    EXPECT_THAT(pod_counts({format, stored, "--gpus-per-node", "2", "--node", "a", "--node", "b"}),
                ElementsAre(4));
  }
  EXPECT_THAT(exported({"prometheus", stored}), ContainsRegex("cotenant_placed_replicas[^\n]* 4\n"));
  EXPECT_THAT(exported({"slurm.conf", stored}), HasSubstr("At most 4 of"));
  EXPECT_THAT(warnings({"deployments", stored}), HasSubstr("run size again"));
}

TEST_F(Kubernetes, ADividedDemandKeepsItsNeighboursCountsToo) {
  const std::string result = sizing("", {"--divide", "--platform", "kubernetes", "--gpus-per-node", "8"},
                                    tenant("other", "replicas: 2"));
  for (const char* format : {"deployments", "dra"})
    EXPECT_THAT(pod_counts({format, result, "--node", "a", "--node", "b"}), ElementsAre(1, 2));
}

TEST_F(Kubernetes, TheCalibrationAvoidsMigInstancesThatPassForGpus) {
  const YAML::Node pod =
      YAML::Load(exported({"job", "--image", "tools:1", "--node", "gpu-07"}))["spec"]["template"]["spec"];
  const YAML::Node terms =
      pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"];
  ASSERT_EQ(terms.size(), 1) << "any one term admits a node";
  EXPECT_EQ(terms[0]["matchExpressions"][1]["key"].Scalar(), "nvidia.com/gpu.slices.gi");
  EXPECT_EQ(terms[0]["matchExpressions"][1]["operator"].Scalar(), "DoesNotExist");
  EXPECT_EQ(terms[0]["matchFields"][0]["values"][0].Scalar(), "gpu-07");
}

}  // namespace
}  // namespace cotenant::testing
