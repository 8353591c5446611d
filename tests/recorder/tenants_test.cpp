#include <gmock/gmock.h>

#include <numeric>

#include "analysis/analyser.hpp"
#include "orchestrator/programs/program_tenants.hpp"
#include "scenario/read_scenario.hpp"
#include "tests/recorder/mocked.hpp"
#include "tests/support/timeline_rules.hpp"

namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;

// Runs programs as the traced part of `run` does on a GPU.
class CommandTenants : public Mocked {
 protected:
  analysis::Summary run(const std::string& keys, const std::string& top = "duration: 1s") {
    setenv("COTENANT_CUPTI", mock_.c_str(), 1);
    setenv("LD_LIBRARY_PATH", mock_.parent_path().c_str(), 1);
    const Scenario scenario = parse_scenario(
        "version: 1\n" + top + "\ntenants:\n- {name: own, " + keys + "}\n", scratch_.path("s.yaml"));
    NameTable names;
    analysis::Analyser analyser(scenario, names, {});
    TimelineRules rules;
    Tee both;
    both.add(analyser);
    both.add(rules);
    both.add(timeline_);
    ProgramTenants programs(scenario, true, names, both);
    Crew crew(scenario, {}, programs.added_to({}, [](const GpuChoice&) { return GpuFacts{}; }), names,
              programs);
    crew.await_ready();
    crew.segment().control().release(HostClock::now());
    std::vector<ReplicaIndex> running(crew.size());
    std::iota(running.begin(), running.end(), 0);
    while (!running.empty()) {
      std::this_thread::sleep_for(4ms);
      crew.advance(running);
    }
    programs.settle(never);
    crew.dismiss();
    rules.expect_kept();
    return analyser.summarise(
        {.source = Source::measured, .failures = crew.failures(), .warnings = programs.warnings()});
  }

  std::string command(const std::string& body) { return "command: [python3, " + python(body) + "]"; }

  bool noted_process_is_gone() { return kill(std::stoi(contents_of(scratch_.path("pid"))), 0) != 0; }

  StoredTimeline timeline_{Detail::requests};
};

TEST_F(CommandTenants, AShellScriptFollowsTheArrivalsInBatches) {
  const analysis::Summary summary =
      run("arrivals: {every: 100ms}, batching: {max_size: 5, max_delay: 900ms}, "
          "command: 'while echo next >&3 && read verb size <&3 && [ $verb = serve ]; do echo $size >> sizes; "
          "done'");
  EXPECT_EQ(summary.tenants[0].served.latency.count(), 10);
  EXPECT_EQ(summary.tenants[0].served.unfinished, 0);
  EXPECT_EQ(contents_of(scratch_.path("sizes")), "5\n5\n");
  EXPECT_THAT(summary.warnings, ::testing::Contains(HasSubstr("no kernel of its program was seen")));
}

TEST_F(CommandTenants, AProgramReportsItsOwnRequests) {
  const analysis::Summary summary =
      run("command: 'echo ready >&3; read go <&3; sleep 0.1; echo took 2500 >&3'", "duration: 1min");
  ASSERT_EQ(summary.tenants[0].served.latency.count(), 1);
  EXPECT_NEAR(to_microseconds(summary.tenants[0].served.latency.quantile(0.5)), 2500, 3);
}

TEST_F(CommandTenants, KernelsThatSeemToOverlapWereSlicedUnlessUnderMps) {
  const std::string keys =
      "replicas: 2, " + command(
                            "import cotenant_requests\ngpu.mock_start()\n"
                            "for _ in cotenant_requests.batches(): gpu.mock_kernel(b'k', 20000)");
  const analysis::Summary sliced = run(keys);
  EXPECT_EQ(sliced.verdict.execution, analysis::Execution::time_sliced);
  EXPECT_EQ(sliced.verdict.overlap, 0s);
  EXPECT_FALSE(sliced.verdict.slice || sliced.verdict.context_switch);
  EXPECT_EQ(sliced.lost_records, 0);
  EXPECT_EQ(run(keys, "duration: 1s\nsharing: mps").verdict.execution, analysis::Execution::concurrent);
}

TEST_F(CommandTenants, AnUnmodifiedProgramIsReadyWithItsFirstKernel) {
  const analysis::Summary summary = run(command("gpu.mock_start()\nwhile True: gpu.mock_kernel(b'k', 1000)"));
  EXPECT_EQ(summary.replicas[0].status, ReplicaStatus::ok);
  EXPECT_GT(summary.verdict.busy, 0s);
}

TEST_F(CommandTenants, AQueuedKernelIsOnTheTimelineFromItsLaunch) {
  const analysis::Summary summary =
      run(command("gpu.mock_start()\ngpu.mock_queue(190000)\nwhile True: gpu.mock_kernel(b'k', 200000)"),
          "duration: 3s");
  EXPECT_GT(summary.verdict.busy, 0s);
  EXPECT_EQ(summary.lost_records, 0);
}

TEST_F(CommandTenants, CpuTimeIsThatOfAllItsProcessesSinceTheStart) {
  // Each part takes 0.3 s: the warm-up, a child that has ended, and the program itself.
  const analysis::Summary summary = run(command(R"(import cotenant_requests
def work():
    end = time.process_time() + 0.3
    while time.process_time() < end: pass
work()
cotenant_requests.ready()
time.sleep(0.5)
if os.fork() == 0:
    work()
    os._exit(0)
os.wait()
work())"),
                                        "duration: 1min");
  EXPECT_GT(summary.tenants[0].cpu_cores, 0);
  EXPECT_NEAR(to_seconds(timeline_.all<ExitRecord>().at(0).cpu_time), 0.65, 0.15);
}

TEST_F(CommandTenants, AProgramMustUseMpsExactlyWhenTheScenarioDoes) {
  const auto cause = [&](const std::string& under_mps, const std::string& sharing) {
    const std::string body = "os.environ['MOCK_MPS'] = '" + under_mps +
                             "'\ngpu.mock_start()\nwhile True: gpu.mock_kernel(b'k', 1000)";
    return run(command(body), "duration: 1s\nsharing: " + sharing).replicas[0].cause;
  };
  EXPECT_THAT(cause("1", "time-slicing"), HasSubstr("an MPS daemon that someone else runs"));
  EXPECT_THAT(cause("0", "mps"), HasSubstr("did not use MPS"));
  EXPECT_EQ(cause("0", "time-slicing"), "");
  EXPECT_EQ(cause("1", "mps"), "");
}

TEST_F(CommandTenants, WhatAProgramLeavesBehindIsReapedDuringTheRun) {
  const analysis::Summary summary =
      run("command: 'echo ready >&3; read go <&3; (true & echo $! > pid); "
          "while [ -e /proc/$(cat pid) ]; do sleep 0.01; done; echo took 1 >&3'",
          "duration: 30s");
  EXPECT_EQ(summary.tenants[0].served.latency.count(), 1);
}

TEST_F(CommandTenants, EachFailureIsNamed) {
  const auto expect = [&](const std::string& keys, ReplicaStatus status, const char* cause) {
    const analysis::Summary summary = run(keys);
    EXPECT_EQ(summary.replicas[0].status, status) << keys;
    EXPECT_THAT(summary.replicas[0].cause, HasSubstr(cause));
  };
  expect("command: 'echo next >&3; read go <&3; kill -KILL $$'", ReplicaStatus::crashed, "killed by SIGKILL");
  expect("command: 'exit 7'", ReplicaStatus::crashed, "exited with code 7");
  expect("command: 'true'", ReplicaStatus::failed, "before the run began");
  expect("command: [./absent]", ReplicaStatus::failed, "cannot start ./absent");
  expect("command: 'echo took soon >&3; sleep 100'", ReplicaStatus::failed, "took soon");
  expect("command: {arguments: 'sleep 100', start_timeout: 100ms}", ReplicaStatus::hung,
         "not ready after 100 ms");
}

TEST_F(CommandTenants, WhatIgnoresTheRequestToEndIsKilledEvenInAnotherSession) {
  run("command: 'trap \"\" TERM; setsid sleep 100 & echo $! > pid; echo ready >&3; wait'");
  EXPECT_TRUE(noted_process_is_gone());
}

TEST_F(CommandTenants, AProgramIsAskedToEndWhenTheOrchestratorIsKilled) {
  ChildProcess orchestrator(
      [&] {
        run("command: 'trap \"touch asked; exit\" TERM; sleep 100 & echo $! > pid; echo ready >&3; wait'",
            "duration: 1min");
      },
      ChildProcess::Orphan::killed);
  ASSERT_TRUE(eventually([&] {
    return exists(std::filesystem::path(scratch_.path("pid"))) && !contents_of(scratch_.path("pid")).empty();
  }));
  orchestrator.kill();
  EXPECT_TRUE(
      eventually([&] { return noted_process_is_gone() && std::filesystem::exists(scratch_.path("asked")); }));
}

TEST(VirtualDevice, PlaysAProgramsWorkloadOrRefusesIt) {
  const Scratch scratch;
  const auto run = [&](const std::string& more) {
    return run_cotenant(
        {"run", "--device", "virtual",
         scratch.write("s.yaml", "version: 1\nduration: 10ms\ntenants:\n- {name: own, command: 'exit 1'" +
                                     more + "}\n")});
  };
  EXPECT_EQ(run("").exit_code, 3);
  const Outcome played = run(", request: [{kernel: {block_time: 1ms}}]");
  EXPECT_EQ(played.exit_code, 0) << played.err;
  EXPECT_THAT(played.out + played.err, HasSubstr("its program was not started"));
}

}  // namespace
}  // namespace cotenant::testing
