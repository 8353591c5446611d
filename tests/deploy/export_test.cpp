#include <fmt/core.h>
#include <gmock/gmock.h>
#include <yaml-cpp/yaml.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/process.hpp"

namespace cotenant::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::Not;
using Words = std::vector<std::string>;

constexpr std::string_view awkward_name = R"(Ünï "x" \ $(touch y) `z` #: {a} ')";
// What Kubernetes takes for a label's value, and for the name of a container.
constexpr const char* label_pattern = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";

std::string tenant(std::string_view name, std::string_view keys) {
  return fmt::format(
      "  - {{name: {}, {}, arrivals: {{every: 100ms}}, request: [{{kernel: {{block_time: 10us, blocks: "
      "1}}}}]}}\n",
      nlohmann::json(name).dump(), keys);
}

// Slurm's daemons lie in sbin, which an ordinary user's PATH lacks.
Outcome shell(const std::string& script, const Words& environment = {}) {
  return Process({"/bin/sh", "-euc", "PATH=$PATH:/usr/sbin\n" + script}, environment).wait();
}

bool installed(const std::string& program) {
  return shell("command -v " + program).exit_code == 0;
}

class Export : public ::testing::Test {
 protected:
  // Three replicas of api fit, for their memory.
  std::string sizing(std::string_view keys = "", const Words& options = {}, const std::string& others = "") {
    const std::string text = fmt::format("version: 1\nname: shop\ngpu: h100\n{}\ntenants:\n{}{}", keys,
                                         tenant("api", "memory: 19GiB"), others);
    Words command{"size", folder.write("scenario.yaml", text), "--tenant", "api", "--max-replicas", "3"};
    command.insert(command.end(), options.begin(), options.end());
    return result_of(command);
  }

  std::string plan(std::string_view keys, const std::string& services) {
    const std::string text = fmt::format("version: 1\nname: {}\n{}\nservices:\n{}",
                                         nlohmann::json(awkward_name).dump(), keys, services);
    return result_of({"plan", folder.write("fleet.yaml", text)});
  }

  // One mixed node, and two with a replica each.
  std::string mixed_plan() {
    return plan("gpus: [h100]", tenant(awkward_name, "replicas: 2") + tenant("123", "slo: {p99: 1s}") +
                                    tenant("solo", "replicas: 2, keep_alone: true"));
  }

  std::string result_of(Words command) {
    std::string out = folder.path(fmt::format("result-{}", ++results));
    command.insert(command.end(), {"--out", out});
    const Outcome outcome = run_cotenant(command);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return out;
  }

  static std::string exported(Words arguments) {
    arguments.insert(arguments.begin(), "export");
    const Outcome outcome = run_cotenant(arguments);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return outcome.out;
  }

  static std::string refusal(Words arguments) {
    arguments.insert(arguments.begin(), "export");
    const Outcome outcome = run_cotenant(arguments);
    EXPECT_EQ(outcome.exit_code, 2) << outcome.out;
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  }

  // Runs the script with a `program` that prints each of its arguments in brackets.
  std::string calls_of(const std::string& program, const std::string& script) const {
    folder.write(program, "#!/bin/sh\nprintf '[%s]' \"$@\"\necho\n");
    const Outcome outcome = shell(fmt::format("cd {0}; chmod +x {1}; PATH={0}:$PATH sh {2}", folder.path(),
                                              program, folder.write("script", script)),
                                  {"SLURM_JOB_ID=7"});
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return outcome.out;
  }

  // A cluster that exists only in files. Neither `slurmd -G` nor a failing sbatch contacts any host.
  Words slurm_cluster(const std::string& slurm_conf) const {
    const std::string cluster = fmt::format(
        "ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nProctrackType=proctrack/"
        "pgid\nSlurmdSpoolDir={}\n",
        folder.path());
    return {"SLURM_CONF=" + folder.write("slurm.conf", cluster + slurm_conf)};
  }

  Scratch folder;
  int results = 0;
};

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
  ASSERT_EQ(free_slots.size(), 2);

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

TEST_F(Export, SlurmdFindsTheShardsOnEachGpu) {
  if (!installed("slurmd")) GTEST_SKIP() << "needs slurmd, from the package slurm-wlm";
  const Words node{"--node", "localhost", "--gpus-per-node", "2"};
  const auto file = [&](const char* format, const std::string& result) {
    return exported({format, result, node[0], node[1], node[2], node[3]});
  };
  const std::string result = sizing();
  // Slurm wants device files where the GPUs are.
  std::filesystem::create_symlink("/dev/null", folder.path("nvidia0"));
  std::filesystem::create_symlink("/dev/zero", folder.path("nvidia1"));
  std::string gres = file("gres.conf", result);
  folder.write("gres.conf", gres.replace(gres.find("/dev/"), 5, folder.path()));

  const Outcome found = shell("slurmd -G -N localhost", slurm_cluster(file("slurm.conf", result)));
  EXPECT_EQ(found.exit_code, 0) << found.err;
  EXPECT_THAT(found.err, Not(HasSubstr("error")));
  for (const char* gpu : {"nvidia0", "nvidia1"})
    EXPECT_THAT(found.err, ContainsRegex(fmt::format("Name=shard [^\n]*Count=3 [^\n]*{}", gpu)));
}

TEST_F(Export, SlurmdReadsTheFilesOfAPlan) {
  if (!installed("slurmd")) GTEST_SKIP() << "needs slurmd, from the package slurm-wlm";
  const std::string result =
      plan("gpus: [h100]", tenant(awkward_name, "replicas: 2") + tenant("123", "replicas: 3"));
  std::string gres = exported({"gres.conf", result, "--node", "localhost"});
  std::filesystem::create_symlink("/dev/null", folder.path("nvidia0"));
  folder.write("gres.conf", gres.replace(gres.find("/dev/"), 5, folder.path()));
  const Outcome found =
      shell("slurmd -G -N localhost", slurm_cluster(exported({"slurm.conf", result, "--node", "localhost"})));
  EXPECT_EQ(found.exit_code, 0) << found.err;
  EXPECT_THAT(found.err, Not(HasSubstr("error")));
  EXPECT_THAT(found.err, ContainsRegex("Name=shard [^\n]*Count=5 "));
}

TEST_F(Export, SbatchReadsTheDirectives) {
  if (!installed("sbatch")) GTEST_SKIP() << "needs sbatch, from the package slurm-wlm";
  const std::string script = folder.write("job.sh", exported({"sbatch", "--node", "gpu01"}));
  // It lists the options, and then stops at the missing file before it looks for a controller.
  const Outcome read = shell(fmt::format("sbatch --verbose --bbf={} {}", folder.path("absent"), script),
                             slurm_cluster("SelectType=select/cons_tres\nGresTypes=gpu\n"));
  EXPECT_THAT(read.err, ContainsRegex("gres +: gres.gpu:1"));
  EXPECT_THAT(read.err, ContainsRegex("nodelist +: gpu01"));
  EXPECT_THAT(read.err, ContainsRegex("end of defined options\n[^\n]*--bbf"));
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

// The guide's `sh` blocks need neither a GPU nor a cluster; those that do are `console` blocks.
TEST_F(Export, TheGuideEndsInAConfigMap) {
  std::filesystem::copy_file("tests/fixtures/h100/pytorch/resnet50_b1.json.gz", folder.path("trace.json.gz"));
  std::string log = "timestamp,status\n";
  for (int row = 0; row < 2400; ++row)
    log += fmt::format("{:.4f},200\n", 1.7e9 + row / 240.0 + (row * 37 % 11) / 1000.0);
  folder.write("requests.csv", log);

  std::string script = fmt::format("cd {}\ncotenant() {{ {} \"$@\"; }}\n", folder.path(),
                                   std::filesystem::absolute(cotenant_program()).string());
  std::istringstream guide(contents_of("docs/guide.md"));
  bool inside = false;
  for (std::string line; std::getline(guide, line);) {
    if (inside && line != "```") script += line + "\n";
    if (line.starts_with("```")) inside = line == "```sh";
  }
  const Outcome outcome = shell(script);
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err << outcome.out;
  const int slots =
      nlohmann::json::parse(contents_of(folder.path("sized/summary.json")))["placement"][0]["slots"];
  const YAML::Node config =
      YAML::Load(YAML::LoadFile(folder.path("configmap.yaml"))["data"].begin()->second.Scalar());
  EXPECT_GE(slots, 2);
  EXPECT_EQ(config["sharing"]["timeSlicing"]["resources"][0]["replicas"].as<int>(), slots);
}

}  // namespace
}  // namespace cotenant::testing
