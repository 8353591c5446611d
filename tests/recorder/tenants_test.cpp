#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numeric>

#include "analysis/analyser.hpp"
#include "orchestrator/programs/program_tenants.hpp"
#include "scenario/read_scenario.hpp"
#include "tests/recorder/mocked.hpp"

namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;

// Runs programs as `run` does on a GPU.
class CommandTenants : public Mocked {
 protected:
  Summary run(const std::string& keys, const std::string& top = "duration: 1s") {
    setenv("COTENANT_CUPTI", mock_.c_str(), 1);
    const Scenario scenario = parse_scenario(
        "version: 1\n" + top + "\ntenants:\n- {name: own, " + keys + "}\n", scratch_.path("s.yaml"));
    NameTable names;
    Analyser analyser(scenario, names, {});
    ProgramTenants programs(scenario, names, analyser);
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
    return analyser.summarise(
        {.source = Source::measured, .failures = crew.failures(), .warnings = programs.warnings()});
  }

  std::string command(const std::string& body) { return "command: [python3, " + python(body) + "]"; }

  bool noted_process_is_gone() { return kill(std::stoi(contents_of(scratch_.path("pid"))), 0) != 0; }
};

TEST_F(CommandTenants, AShellScriptFollowsTheArrivalsInBatches) {
  const Summary summary =
      run("arrivals: {every: 100ms}, batching: {max_size: 5, max_delay: 900ms}, "
          "command: 'while echo next >&3 && read verb size <&3 && [ $verb = serve ]; do echo $size >> sizes; "
          "done'");
  EXPECT_EQ(summary.tenants[0].served.latency.count(), 10);
  EXPECT_EQ(summary.tenants[0].served.unfinished, 0);
  EXPECT_EQ(contents_of(scratch_.path("sizes")), "5\n5\n");
  EXPECT_THAT(summary.warnings, ::testing::Contains(HasSubstr("no kernel of its program was seen")));
}

TEST_F(CommandTenants, AProgramReportsItsOwnRequests) {
  const Summary summary =
      run("command: 'echo ready >&3; read go <&3; sleep 0.1; echo took 2500 >&3'", "duration: 1min");
  ASSERT_EQ(summary.tenants[0].served.latency.count(), 1);
  EXPECT_NEAR(to_microseconds(summary.tenants[0].served.latency.quantile(0.5)), 2500, 3);
}

TEST_F(CommandTenants, KernelsThatSeemToOverlapWereSlicedUnlessUnderMps) {
  const std::string keys =
      "replicas: 2, " + command(
                            "import cotenant_requests\ngpu.mock_start()\n"
                            "for _ in cotenant_requests.batches(): gpu.mock_kernel(b'k', 20000)");
  const Summary sliced = run(keys);
  EXPECT_EQ(sliced.verdict.execution, Execution::time_sliced);
  EXPECT_EQ(sliced.verdict.overlap, 0s);
  EXPECT_FALSE(sliced.verdict.slice || sliced.verdict.context_switch);
  EXPECT_EQ(sliced.lost_records, 0);
  EXPECT_EQ(run(keys, "duration: 1s\nsharing: mps").verdict.execution, Execution::concurrent);
}

TEST_F(CommandTenants, AnUnmodifiedProgramIsReadyWithItsFirstKernel) {
  const Summary summary = run(command("gpu.mock_start()\nwhile True: gpu.mock_kernel(b'k', 1000)"));
  EXPECT_EQ(summary.replicas[0].status, ReplicaStatus::ok);
  EXPECT_GT(summary.verdict.busy, 0s);
}

TEST_F(CommandTenants, EachFailureIsNamed) {
  const auto expect = [&](const std::string& keys, ReplicaStatus status, const char* cause) {
    const Summary summary = run(keys);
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

// As "replica:begin-end" in milliseconds, with a "!" where it was preempted.
std::string turns_of(const std::vector<std::array<int, 3>>& spans,
                     const std::vector<std::array<int, 3>>& exact = {}) {
  StoredTimeline timeline(Detail::execution);
  TurnInference turns(timeline);
  const auto record = [](const std::array<int, 3>& span) {
    return ExecutionRecord{
        .replica = span[0], .begin = run_start + span[1] * 1ms, .end = run_start + span[2] * 1ms};
  };
  for (const auto& span : spans) turns.add_span(record(span));
  for (const auto& span : exact) turns.add_exact(record(span));
  turns.advance(never);
  std::string text;
  for (const ExecutionRecord& piece : timeline.all<ExecutionRecord>()) {
    text += fmt::format("{}:{}-{}{} ", piece.replica, (piece.begin - run_start) / 1ms,
                        (piece.end - run_start) / 1ms, piece.preempted ? "!" : "");
  }
  return text;
}

TEST(TurnInference, CutsOnlyKernelsThatEncloseSomethingOfAnother) {
  EXPECT_EQ(turns_of({{0, 0, 10}, {1, 11, 20}}), "0:0-10 1:11-20 ");
  EXPECT_EQ(turns_of({{0, 0, 10}, {0, 5, 20}}), "0:0-20 ");
  EXPECT_EQ(turns_of({{0, 0, 10}, {1, 4, 5}}), "0:0-4! 1:4-5 0:5-10 ");
  EXPECT_EQ(turns_of({{0, 0, 4}, {1, 2, 5}}), "0:0-2! 1:2-3! 0:3-4 1:4-5 ");
  EXPECT_EQ(turns_of({{0, 0, 10}}, {{1, 2, 8}}), "0:0-2! 0:8-10 ");
}

}  // namespace
}  // namespace cotenant::testing
