#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "orchestrator/card/device_choice.hpp"
#include "tests/orchestrator/held_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/processes.hpp"

// `cotenant run` with real forked workers, on the virtual device.
namespace cotenant::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

constexpr const char* varied_scenario = R"(
version: 1
gpu: h100
duration: 400ms
warmup: 50ms
drain: 100ms
tenants:
  - {name: api, replicas: 2, arrivals: {poisson: 300/s}, request: [kernel: {block_time: 200us, repeat: 3}, cpu: 50us]}
  - name: server
    instances: 3
    wait: blocking
    arrivals: {poisson: 800/s}
    batching: {max_size: 4, max_delay: 1ms}
    streams: {side: {priority: -1}}
    request:
      - copy: {size: 1MiB, direction: to-device}
      - kernel: {block_time: 300us, stream: side}
      - sync
  - {name: overloaded, arrivals: {every: 1ms}, request: [kernel: {block_time: 5ms}]}
  - {name: leaves, instances: 2, start: 60ms, request: [kernel: {block_time: 3ms}, sync, cpu: 1ms, exit]}
  - {name: greedy, start: 100ms, arrivals: {every: 10ms}, request: [alloc: 100%]}
  - name: wordy
    request: [&a {cpu: 9us}, &b {kernel: {block_time: 9us}})";

class RunCommand : public ::testing::Test {
 protected:
  // Three tenants with 500 requests a second each.
  std::string periodic(const std::string& duration) const {
    return scratch_.write("periodic.yaml", "version: 1\ngpu: h100\nduration: " + duration + R"(
tenants:
  - {name: a, arrivals: {every: 2ms}, request: &work [kernel: {block_time: 100us}]}
  - {name: b, arrivals: {every: 2ms}, request: *work}
  - {name: c, arrivals: {every: 2ms}, request: *work})");
  }

  static std::vector<std::string> on_virtual(const std::string& scenario,
                                             const std::vector<std::string>& more = {}) {
    std::vector<std::string> command{cotenant_program(), "run",    scenario,      "--device",
                                     "virtual",          "--json", "--no-what-if"};
    command.insert(command.end(), more.begin(), more.end());
    return command;
  }

  Scratch scratch_;
};

TEST_F(RunCommand, TheVirtualDeviceGivesTheFiguresOfSimulate) {
  // More steps than one answer of a worker holds.
  std::string text = varied_scenario;
  for (int pair = 0; pair < 70; ++pair) text += ", *a, *b";
  const std::string scenario = scratch_.write("varied.yaml", text + "]\n");
  for (const char* sharing : {"time-slicing", "kernel-exclusive", "mps", "one-process"}) {
    SCOPED_TRACE(sharing);
    const Outcome simulated =
        run_cotenant({"simulate", scenario, "--json", "--no-what-if", "--sharing", sharing});
    const Outcome forked = Process(on_virtual(scenario, {"--sharing", sharing})).wait();
    EXPECT_EQ(forked.exit_code, simulated.exit_code);
    const json result = forked.json();
    EXPECT_EQ(result.at("source"), "simulated");
    EXPECT_EQ(result.at("device"), "virtual");
    EXPECT_GT(result.at("tenants").at(5).at("requests"), 0);
    for (const char* part : {"verdict", "tenants", "failures"}) {
      EXPECT_EQ(json::diff(simulated.json().at(part), result.at(part)), json::array());
    }
  }
}

TEST_F(RunCommand, WithoutAGpu) {
  if (has_nvidia_device()) GTEST_SKIP() << "this machine has a GPU";
  const std::string scenario =
      scratch_.write("s.yaml", "version: 1\nduration: 9ms\ntenants: [{name: a, request: [cpu: 1ms]}]");
  const Outcome automatic = run_cotenant({"run", scenario});
  EXPECT_EQ(automatic.exit_code, 0);
  EXPECT_THAT(automatic.err, HasSubstr("NOT MEASURED"));
  EXPECT_THAT(automatic.err, HasSubstr("h100"));

  for (const char* sharing : {"time-slicing", "mps"}) {
    const Outcome cuda = run_cotenant({"run", scenario, "--device", "cuda:0", "--sharing", sharing});
    EXPECT_EQ(cuda.exit_code, 3);
    EXPECT_THAT(cuda.err, ::testing::ContainsRegex("no NVIDIA driver|shows no GPU|built without CUDA"));
    EXPECT_EQ(cuda.out, "");
  }
}

TEST_F(RunCommand, BadOptionsAreNamed) {
  for (const char* device : {"gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"}) {
    const Outcome outcome = run_cotenant({"run", periodic("1s"), "--device", device});
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_THAT(outcome.err, HasSubstr("--device"));
  }
  EXPECT_THAT(run_cotenant({"run", periodic("1s"), "--hang-timeout", "5"}).err, HasSubstr("--hang-timeout"));
}

TEST_F(RunCommand, AFailedWorkerIsNamedWithItsCause) {
  for (const auto& [signal, status, cause] :
       {std::tuple{SIGKILL, "crashed", "killed by SIGKILL"}, std::tuple{SIGSTOP, "hung", "2 s"}}) {
    Process run(on_virtual(periodic("6s"), {"--hang-timeout", "2s", "--start-timeout", "2s"}));
    ASSERT_TRUE(eventually([&] { return group_of(run.pid()).size() == 3; }));
    kill(group_of(run.pid()).at(1), signal);
    const Outcome outcome = run.wait();
    EXPECT_EQ(outcome.exit_code, 4);
    const json failures = outcome.json().at("failures");
    ASSERT_EQ(failures.size(), 1);
    EXPECT_EQ(failures[0].at("status"), status);
    EXPECT_THAT(failures[0].at("cause"), HasSubstr(cause));
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST_F(RunCommand, AnInterruptKeepsTheResultsSoFar) {
  Process run(on_virtual(periodic("24h"), {"--save-timeline", scratch_.path("timeline")}));
  ASSERT_TRUE(eventually([&] {
    return std::ranges::any_of(std::filesystem::directory_iterator(scratch_.path()),
                               [](const auto& file) { return file.file_size() > 20'000; });
  }));
  kill(-run.pid(), SIGINT);
  const Outcome outcome = run.wait();
  EXPECT_EQ(outcome.exit_code, 130);
  EXPECT_GT(outcome.json().at("tenants").at(0).at("requests"), 0);
  EXPECT_THAT(contents_of(scratch_.path("timeline")), HasSubstr("\"interrupted\":true"));
}

TEST_F(RunCommand, AHangUpInterruptsItUnlessUnderNohup) {
  for (const auto& [launcher, exit_code] :
       {std::pair{"--default-signal=HUP", 130}, std::pair{"--ignore-signal=HUP", 0}}) {
    std::vector<std::string> command = on_virtual(periodic("100ms"), {"--verbose"});
    command.insert(command.begin(), {"env", launcher});
    HeldRun run(command);
    ASSERT_TRUE(run.hold_after("forking the workers"));
    kill(-run.pid(), SIGHUP);
    EXPECT_EQ(run.wait().exit_code, exit_code) << launcher;
  }
}

TEST_F(RunCommand, AFullDiskUnderTheTimelineKeepsTheResult) {
  std::vector<std::string> command =
      on_virtual(periodic("1s"), {"--save-timeline", scratch_.path("timeline")});
  command.insert(command.begin(), {"sh", "-c", "trap '' XFSZ; ulimit -f 100; exec \"$@\"", "sh"});
  const Outcome outcome = Process(command).wait();
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write " + scratch_.path("timeline")));
  EXPECT_EQ(outcome.json().at("tenants").at(0).at("requests"), 500);
  EXPECT_FALSE(std::filesystem::exists(scratch_.path("timeline")));
}

TEST_F(RunCommand, TwoRunsAtOnceNeedNoRoomInDevShm) {
  const std::vector<std::string> cramped{
      "unshare", "--map-root-user",
      "--mount", "sh",
      "-c",      "mount -t tmpfs -o size=4k,ro none /dev/shm && exec \"$@\"",
      "sh"};
  const auto within = [&](std::vector<std::string> command) {
    command.insert(command.begin(), cramped.begin(), cramped.end());
    return command;
  };
  if (Process(within({"true"})).wait().exit_code != 0)
    GTEST_SKIP() << "this user cannot have a /dev/shm of its own";
  const std::vector<std::string> command = on_virtual(periodic("1s"));
  Process first(within(command));
  Process second(within(command));
  const json alone = Process(command).wait().json();
  EXPECT_EQ(first.wait().json(), alone);
  EXPECT_EQ(second.wait().json(), alone);
}

}  // namespace
}  // namespace cotenant::testing
