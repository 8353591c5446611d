#include <regex>

#include "tests/deploy/export_fixture.hpp"

namespace cotenant::testing {
namespace {

using ::testing::UnorderedElementsAre;

class Slurm : public Export {
 protected:
  // Writes gres.conf, and returns slurm.conf.
  std::string export_for_localhost(const std::string& result, int gpus) const {
    const auto file = [&](const char* format) {
      return exported({format, result, "--node", "localhost", "--gpus-per-node", std::to_string(gpus)});
    };
    // Slurm wants device files where the GPUs are.
    std::filesystem::create_symlink("/dev/null", folder.path("nvidia0"));
    std::filesystem::create_symlink("/dev/zero", folder.path("nvidia1"));
    std::string gres = file("gres.conf");
    folder.write("gres.conf", gres.replace(gres.find("/dev/"), 5, folder.path()));
    return file("slurm.conf");
  }

  // A cluster that exists only in files. Neither `slurmd -G` nor a failing sbatch contacts any host.
  Words slurm_cluster(const std::string& slurm_conf) const {
    const std::string cluster = fmt::format(
        "ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nProctrackType=proctrack/"
        "pgid\nSlurmdSpoolDir={}\n",
        folder.path());
    return {"SLURM_CONF=" + folder.write("slurm.conf", cluster + slurm_conf)};
  }

  // Submits the jobs, and expects the queue to come to this: each job's state, reason and CPUs, sorted.
  void expect_queue(const std::string& slurm_conf, const std::string& submissions,
                    const std::string& queue) const {
    if (!installed("slurmctld")) GTEST_SKIP() << "needs slurmctld, from the package slurm-wlm";
    folder.write("slurm.conf", slurm_conf);
    folder.write("expected", queue);
    const std::string script = folder.write("submit.sh", submissions + R"(
until squeue --noheader --format='%T %r %C' | sort > queue && cmp -s queue expected; do sleep 0.2; done
)");
    const Outcome outcome =
        shell(fmt::format("tests/deploy/slurm_cluster.sh {} sh -eu {}", folder.path(), script));
    constexpr int cannot_isolate = 77;
    if (outcome.exit_code == cannot_isolate) GTEST_SKIP() << "may not make namespaces: " << outcome.err;
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err << slurm_conf << contents_of(folder.path("queue"));
  }

  // As many jobs as the comments in slurm.conf allow, each with the command given there.
  static std::string every_job_of(const std::string& slurm_conf) {
    const std::regex advice("# At most ([0-9]+) of .*: (sbatch .*)");
    std::string script;
    for (std::sregex_iterator match(slurm_conf.begin(), slurm_conf.end(), advice), end; match != end;
         ++match) {
      for (int job = 0; job < std::stoi(match->str(1)); ++job)
        script += match->str(2) + " --quiet --wrap 'sleep 600'\n";
    }
    return script;
  }
};

TEST_F(Slurm, AllExportedShardsRunAtOnce) {
  const std::string result =
      patched(sizing("", {"--platform", "slurm", "--gpus-per-node", "2"}, tenant("other", "replicas: 1")),
              R"([{"op": "add", "path": "/placement/0/tenants/0/cpu_cores", "value": 1.25},
          {"op": "add", "path": "/placement/0/tenants/1/cpu_cores", "value": 0.5}])");
  const std::string conf = export_for_localhost(result, 2);
  EXPECT_THAT(conf, HasSubstr("take 14 CPU cores on a node"));
  std::string queue = "RUNNING None 1\nRUNNING None 1\n";
  for (int job = 0; job < 6; ++job) queue += "RUNNING None 2\n";
  expect_queue(conf, every_job_of(conf), queue);
}

// Shows that the test cluster is one on which --mem matters.
TEST_F(Slurm, WithoutMemoryTheSecondJobWaits) {
  const std::string conf = export_for_localhost(sized_by_0_1_0, 1);
  expect_queue(conf, std::regex_replace(every_job_of(conf), std::regex("--mem=.*M "), ""),
               "PENDING Resources 1\nRUNNING None 1\n");
}

TEST_F(Slurm, TheCalibrationStartsBesideAnotherGpusJob) {
  const std::string conf = export_for_localhost(sized_by_0_1_0, 2);
  const std::string jobs = every_job_of(conf);
  folder.write("cotenant", "#!/bin/sh\nsleep 600\n");
  folder.write("calibrate.sh", exported({"sbatch"}));
  expect_queue(conf,
               jobs.substr(0, jobs.find('\n')) +
                   "\nchmod +x cotenant\nCOTENANT=./cotenant sbatch --quiet calibrate.sh",
               "RUNNING None 1\nRUNNING None 9\n");
}

TEST_F(Slurm, TheCalibrationRefusesAMigInstance) {
  const Outcome outcome = shell("sh " + folder.write("calibrate.sh", exported({"sbatch"})),
                                {"CUDA_VISIBLE_DEVICES=MIG-0a1b", "COTENANT=true", "SLURM_JOB_ID=7"});
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("not a whole GPU"));
}

TEST_F(Slurm, SlurmdFindsTheShardsOnEachGpu) {
  if (!installed("slurmd")) GTEST_SKIP() << "needs slurmd, from the package slurm-wlm";
  const Outcome found = shell("slurmd -G -N localhost", slurm_cluster(export_for_localhost(sizing(), 2)));
  EXPECT_EQ(found.exit_code, 0) << found.err;
  EXPECT_THAT(found.err, Not(HasSubstr("error")));
  for (const char* gpu : {"nvidia0", "nvidia1"})
    EXPECT_THAT(found.err, ContainsRegex(fmt::format("Name=shard [^\n]*Count=3 [^\n]*{}", gpu)));
}

TEST_F(Slurm, SlurmdReadsTheFilesOfAPlan) {
  if (!installed("slurmd")) GTEST_SKIP() << "needs slurmd, from the package slurm-wlm";
  const std::string result =
      plan("gpus: [h100]", tenant(awkward_name, "replicas: 2") + tenant("123", "replicas: 3"));
  const Outcome found = shell("slurmd -G -N localhost", slurm_cluster(export_for_localhost(result, 1)));
  EXPECT_EQ(found.exit_code, 0) << found.err;
  EXPECT_THAT(found.err, Not(HasSubstr("error")));
  EXPECT_THAT(found.err, ContainsRegex("Name=shard [^\n]*Count=5 "));
}

TEST_F(Slurm, SbatchReadsTheDirectives) {
  if (!installed("sbatch")) GTEST_SKIP() << "needs sbatch, from the package slurm-wlm";
  const std::string script = folder.write("job.sh", exported({"sbatch", "--node", "gpu01"}));
  // It lists the options, and then stops at the missing file before it looks for a controller.
  const Outcome read = shell(fmt::format("sbatch --verbose --bbf={} {}", folder.path("absent"), script),
                             slurm_cluster("SelectType=select/cons_tres\nGresTypes=gpu\n"));
  EXPECT_THAT(read.err, ContainsRegex("gres +: gres.gpu:1"));
  EXPECT_THAT(read.err, ContainsRegex("nodelist +: gpu01"));
  EXPECT_THAT(read.err, ContainsRegex("end of defined options\n[^\n]*--bbf"));
}

}  // namespace
}  // namespace cotenant::testing
