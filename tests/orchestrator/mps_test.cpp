#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "orchestrator/card/disturbances.hpp"
#include "orchestrator/card/gpu_sharing.hpp"
#include "tests/support/processes.hpp"
#include "tests/support/scratch.hpp"

namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;

// A stand-in for nvidia-cuda-mps-control, which notes how it is called.
class Mps : public ::testing::Test {
 protected:
  Mps() {
    const std::string program = scratch_.write("nvidia-cuda-mps-control", R"sh(#!/bin/sh
read -r command
echo "$1$command $CUDA_VISIBLE_DEVICES $CUDA_MPS_PIPE_DIRECTORY" >>"${0%/*}/calls"
)sh");
    std::filesystem::permissions(program, std::filesystem::perms::owner_all);
  }
  [[nodiscard]] std::string calls() const { return contents_of(scratch_.path("calls")); }

  Scratch scratch_;
};

TEST_F(Mps, TheDaemonIsQuitAfterTheClientsOfAKilledOrchestrator) {
  scratch_.write("calls", "");
  ChildProcess orchestrator(
      [&] {
        set_environment({{"PATH", scratch_.path()}, {"CUDA_MPS_PIPE_DIRECTORY", scratch_.path("foreign")}});
        const MpsDaemon daemon("GPU-1");
        const ChildProcess client(
            [&] { eventually([&] { return std::filesystem::exists(scratch_.path("drained")); }); },
            ChildProcess::Orphan::lives_on);
        raise(SIGKILL);
      },
      ChildProcess::Orphan::killed);
  ASSERT_TRUE(orchestrator.has_ended(60s));
  std::this_thread::sleep_for(100ms);
  const std::string start = calls();
  ASSERT_THAT(start, ::testing::MatchesRegex("-d GPU-1 /tmp/cotenant-mps-......\n"));

  scratch_.write("drained", "");
  const std::string folder = start.substr(start.find('/'), start.size() - start.find('/') - 1);
  EXPECT_TRUE(eventually([&] { return !std::filesystem::exists(folder); }));
  EXPECT_EQ(calls(), start + "quit GPU-1 " + folder + "\n");
}

TEST_F(Mps, IsRefusedWhereItIsMissing) {
  ChildProcess orchestrator(
      [&] {
        set_environment({{"PATH", scratch_.path("empty")}});
        try {
          const MpsDaemon daemon("GPU-1");
        } catch (const UnsupportedError& error) {
          scratch_.write("error", error.what());
        }
      },
      ChildProcess::Orphan::killed);
  ASSERT_TRUE(orchestrator.has_ended(60s));
  EXPECT_THAT(contents_of(scratch_.path("error")), HasSubstr("nvidia-cuda-mps-control"));
}

TEST_F(Mps, WorkersAreKeptFromSomeoneElsesDaemon) {
  scratch_.write("foreign/control", "");
  ChildProcess orchestrator(
      [&] {
        set_environment({{"CUDA_MPS_PIPE_DIRECTORY", scratch_.path("foreign")}});
        const Scenario scenario{.tenants = {{.name = "a", .wait = WaitMode::blocking}}};
        std::string warnings;
        for (const std::string& warning : disturbances(scenario, {})) warnings += warning;
        scratch_.write("warnings", warnings);
        set_environment(GpuSharing(scenario, {}, {}).setup().environments.at(0));
        scratch_.write("folder", std::getenv("CUDA_MPS_PIPE_DIRECTORY"));
      },
      ChildProcess::Orphan::killed);
  ASSERT_TRUE(orchestrator.has_ended(60s));
  EXPECT_THAT(contents_of(scratch_.path("warnings")),
              HasSubstr("MPS daemon here, in " + scratch_.path("foreign")));
  EXPECT_THAT(contents_of(scratch_.path("folder")), ::testing::StartsWith("/dev/null/"));
}

}  // namespace
}  // namespace cotenant::testing
