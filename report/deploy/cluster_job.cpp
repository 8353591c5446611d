#include "report/deploy/cluster_job.hpp"

#include <fmt/core.h>
#include <yaml-cpp/binary.h>

#include <fstream>
#include <iterator>
#include <set>

#include "base/readable.hpp"
#include "report/deploy/formats.hpp"
#include "report/deploy/quoting.hpp"

namespace cotenant::deploy {
namespace {

namespace fs = std::filesystem;

std::string name_of(const ClusterJob& job) {
  return "cotenant-" + (job.scenario ? "run-" + identifier(job.scenario->name) : "calibrate");
}

// Workers spin, so each thread needs a core to itself; one more is the orchestrator's.
int cores_for(const ClusterJob& job) {
  constexpr int for_calibration = 9;
  if (!job.scenario) return for_calibration;
  int cores = 1;
  for (const Tenant& tenant : job.scenario->tenants) cores += tenant.replicas * tenant.instances;
  return cores;
}

// Without a figure, Slurm waits until it can give the job all of a node's RAM.
int host_gibibytes_for(const ClusterJob& job) {
  constexpr int for_our_process = 1;
  constexpr int for_a_program = 8;
  if (!job.scenario) return cores_for(job) * for_our_process;
  int gibibytes = 4 * for_our_process;
  for (const Tenant& tenant : job.scenario->tenants)
    gibibytes += tenant.replicas * (tenant.command ? for_a_program : for_our_process);
  return gibibytes;
}

bool needs_whole_gpu(const ClusterJob& job) {
  return !job.scenario || job.scenario->sharing != Sharing::mig;
}

// GPU Feature Discovery sets this label only where MIG instances pass for whole GPUs. The label mig.strategy
// would not do: it is `single` on all nodes of a default installation.
constexpr std::string_view not_on_mig_node =
    R"(# Under the MIG strategy `single`, nvidia.com/gpu is only a part of a GPU.
- {key: nvidia.com/gpu.slices.gi, operator: DoesNotExist}
)";

constexpr std::string_view not_on_mig_instance = R"(case ${CUDA_VISIBLE_DEVICES:-} in MIG-*)
  echo 'Slurm gave this job a MIG instance, not a whole GPU. Name a node without MIG: sbatch --nodelist=NAME' >&2
  exit 2
esac
)";

std::chrono::minutes time_limit(const ClusterJob& job) {
  const Duration playing = job.scenario ? job.scenario->duration + job.scenario->drain : Duration{};
  return std::chrono::ceil<std::chrono::minutes>(playing) + 15min;
}

std::set<fs::path> files_of(const Scenario& scenario) {
  std::set<fs::path> files;
  const auto add = [&](const fs::path& file) { files.insert(fs::absolute(file).lexically_normal()); };
  add(scenario.file);
  if (scenario.gpu && fs::is_regular_file(scenario.gpu->id)) add(scenario.gpu->id);
  for (const Tenant& tenant : scenario.tenants) {
    if (const auto* replay = std::get_if<Replay>(&tenant.arrivals)) add(replay->source.file);
    for (const Work& work : tenant.work) {
      if (work.trace) add(work.trace->file);
    }
  }
  return files;
}

struct ScenarioVolume {
  std::string config_map;
  std::string source;
};

ScenarioVolume embedded_scenario(const ClusterJob& job) {
  constexpr std::string_view remedy = "put its folder on a volume and name that with --volume-claim";
  const fs::path folder = fs::absolute(job.scenario->file).lexically_normal().parent_path();
  ScenarioVolume volume{
      .config_map = object_head("v1", "ConfigMap", name_of(job), job.kubernetes_namespace) + "binaryData:\n",
      .source = fmt::format("configMap:\n  name: {}\n  items:\n", name_of(job))};
  Bytes size;
  int number = 0;
  for (const fs::path& file : files_of(*job.scenario)) {
    const fs::path relative = file.lexically_relative(folder);
    if (*relative.begin() == "..") {
      throw InputError(
          fmt::format("{} lies outside the scenario's folder, so the job would not find it; move it there",
                      file.string()));
    }
    std::ifstream stream(file, std::ios::binary);
    if (!stream || !fs::is_regular_file(file))
      throw InputError(fmt::format("{} cannot be read", file.string()));
    size += Bytes{static_cast<std::int64_t>(fs::file_size(file))};
    if (size > mebibyte) {
      throw InputError(fmt::format("the scenario's files exceed the {} that a ConfigMap holds; {}",
                                   readable(mebibyte), remedy));
    }
    const std::vector<unsigned char> content{std::istreambuf_iterator<char>(stream), {}};
    ++number;
    volume.config_map +=
        fmt::format("  file-{}: \"{}\"\n", number, YAML::EncodeBase64(content.data(), content.size()));
    volume.source +=
        fmt::format("    - {{key: file-{}, path: {}}}\n", number, yaml_string(relative.string()));
  }
  return volume;
}

ScenarioVolume scenario_volume(const ClusterJob& job) {
  if (!job.volume_claim) return embedded_scenario(job);
  return {.source = fmt::format("persistentVolumeClaim: {{claimName: {}, readOnly: true}}\n",
                                yaml_string(*job.volume_claim))};
}

// The pod's log is the result alone: messages go to its termination message. A missed SLO is a result too.
std::string pod_script(const ClusterJob& job) {
  if (!job.scenario) {
    return "cotenant calibrate --out /tmp/profile.yaml >/dev/termination-log 2>&1 && cat /tmp/profile.yaml";
  }
  const std::string command =
      fmt::format("cotenant run {} --device cuda:0 --json --quiet 2>/dev/termination-log; test $? -le 1",
                  shell_word("/scenario/" + job.scenario->file.filename().string()));
  // Kubernetes expands $(NAME) in a command, and reads $$ as one dollar sign.
  std::string escaped;
  for (const char character : command) escaped.append(character == '$' ? 2 : 1, character);
  return escaped;
}

}  // namespace

std::string kubernetes_job(const ClusterJob& job) {
  const ScenarioVolume volume = job.scenario ? scenario_volume(job) : ScenarioVolume{};
  std::string text = fmt::format("# When it has ended: kubectl logs job/{} > {}\n", name_of(job),
                                 job.scenario ? "RESULT/summary.json" : "PROFILE.yaml");
  text += volume.config_map + object_head("batch/v1", "Job", name_of(job), job.kubernetes_namespace);
  text += fmt::format(
      R"(spec:
  backoffLimit: 0
  activeDeadlineSeconds: {seconds}
  template:
    spec:
      restartPolicy: Never
      tolerations:
        - {{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  # On a node that shares its GPUs, nvidia.com/gpu is only a slot.
                  - {{key: nvidia.com/gpu.sharing-strategy, operator: NotIn, values: [time-slicing, mps]}}
{whole_gpu}{node}      containers:
        - name: cotenant
          image: {image}
          command: [sh, -c, {script}]
          resources:
            requests: {{cpu: {cores}}}
            limits: {{nvidia.com/gpu: 1}}
          volumeMounts:
            - {{name: shared-memory, mountPath: /dev/shm}}
{mount}      volumes:
        - {{name: shared-memory, emptyDir: {{medium: Memory}}}}
)",
      fmt::arg("seconds", std::chrono::seconds(time_limit(job)).count()),
      fmt::arg("whole_gpu", needs_whole_gpu(job) ? indented(not_on_mig_node, 18) : ""),
      fmt::arg(
          "node",
          job.node
              ? indented(fmt::format("matchFields:\n  - {{key: metadata.name, operator: In, values: [{}]}}\n",
                                     yaml_string(*job.node)),
                         16)
              : ""),
      fmt::arg("image", yaml_string(job.image)), fmt::arg("script", yaml_string(pod_script(job))),
      fmt::arg("cores", cores_for(job)),
      fmt::arg("mount",
               job.scenario ? "            - {name: scenario, mountPath: /scenario, readOnly: true}\n" : ""));
  if (job.scenario) text += "        - name: scenario\n" + indented(volume.source, 10);
  return text;
}

std::string sbatch_script(const ClusterJob& job) {
  std::string script =
      fmt::format(R"(#!/bin/sh
#SBATCH --job-name={}
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task={}
#SBATCH --mem={}G
#SBATCH --gres=gpu:1
#SBATCH --time={}
)",
                  name_of(job), cores_for(job), host_gibibytes_for(job), time_limit(job).count());
  if (job.node) script += fmt::format("#SBATCH --nodelist={}\n", *job.node);
  if (needs_whole_gpu(job)) script += fmt::format("\n{}", not_on_mig_instance);
  script +=
      "\n# Slurm gives no shards of a GPU that a job holds whole. Set COTENANT if the program is not on the "
      "PATH.\n";
  if (!job.scenario) {
    return script + "exec \"${COTENANT:-cotenant}\" calibrate --out \"profile-$SLURM_JOB_ID.yaml\"\n";
  }
  return script +
         fmt::format(
             "exec \"${{COTENANT:-cotenant}}\" run {} --device cuda:0 --out \"result-$SLURM_JOB_ID\"\n",
             shell_word(fs::absolute(job.scenario->file).lexically_normal().string()));
}

}  // namespace cotenant::deploy
