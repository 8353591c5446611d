#include <gmock/gmock.h>

#include <algorithm>

#include "tests/gpu/on_gpu.hpp"

// How contexts interleave. The scenarios that are files are those whose timelines tests/recordings keeps.
namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;
using Sharing = OnGpu;
using Soak = OnGpu;

std::string recording(const std::string& name) {
  return "tests/recordings/" + name + ".yaml";
}

TEST_F(Sharing, BusyTenantsAreTimeSliced) {
  for (const char* name : {"busy-2", "busy-4", "busy-8"}) {
    SCOPED_TRACE(name);
    const Played played = play_file(recording(name), "execution");
    const nlohmann::json& verdict = played.result.at("verdict");
    EXPECT_EQ(verdict.at("execution"), "time-sliced");
    EXPECT_EQ(verdict.at("overlap_us"), 0);
    if (!played.on_h100()) continue;
    EXPECT_NEAR(verdict.at("slice_us"), 2090, 2090 * 0.03);
    EXPECT_NEAR(verdict.at("switch_us"), 152, 152 * 0.10);
  }
}

TEST_F(Sharing, ShortKernelsTakeTurns) {
  EXPECT_EQ(play_file(recording("short-loops"), "execution").result.at("verdict").at("execution"),
            "kernel-exclusive");
}

TEST_F(Sharing, ShortKernelsOverlapUnderMps) {
  if (!has_mps()) GTEST_SKIP() << "no MPS";
  EXPECT_EQ(play_file(recording("short-loops-mps"), "execution").result.at("verdict").at("execution"),
            "concurrent");
}

TEST_F(Sharing, OneTenantIsUncontended) {
  EXPECT_EQ(play_file(recording("alone"), "execution").result.at("verdict").at("execution"), "uncontended");
}

TEST_F(Sharing, AVictimWaitsForTwoBusyTenants) {
  const Played played = play_file(recording("victim-beside-two"), "execution");
  EXPECT_GT(played.p50_us(0), played.result.at("verdict").at("slice_us").get<double>());
  if (played.on_h100()) {
    EXPECT_NEAR(played.p50_us(0), 4710, 4710 * 0.15);
  }
}

TEST_F(Sharing, OnlyTheBusyNeighbourIsBlamed) {
  const Played played = play_file(recording("victim-busy-idle"), "execution");
  const nlohmann::json& culprits = played.tenant(0).at("blame").at("all").at("waiting_for");
  ASSERT_EQ(culprits.size(), 1);
  EXPECT_EQ(culprits.at(0).at("tenant"), "busy");
}

TEST_F(Sharing, SwitchesBetweenShortBlocksAreSeen) {
  const Played played = play(R"(
duration: 200ms
tenants: [{name: waves, replicas: 2, request: [kernel: {block_time: 10us, blocks: 500000, threads: 1024}]}])");
  EXPECT_EQ(played.result.at("verdict").at("execution"), "time-sliced");
  EXPECT_EQ(played.result.at("verdict").at("overlap_us"), 0);
}

TEST_F(Sharing, OneProcessOverlapsTenantsThatWaitInDifferentWays) {
  const Played played = play(R"(
sharing: one-process
duration: 300ms
tenants:
  - {name: spin, request: &work [kernel: {block_time: 5ms, blocks: 2}]}
  - {name: yield, wait: yield, instances: 2, request: *work}
  - {name: sleep, wait: blocking, request: *work})");
  EXPECT_EQ(played.result.at("verdict").at("execution"), "concurrent");
  EXPECT_GT(played.tenant(0).at("cpu_cores"), 0.8);
  EXPECT_GT(played.tenant(1).at("throughput_rps"), 350);
  EXPECT_LT(played.tenant(2).at("cpu_cores"), 0.3);
  for (const ExecutionRecord& ran : played.timeline.all<ExecutionRecord>()) EXPECT_EQ(ran.crowded_out, 0ns);
}

TEST_F(Sharing, AnMpsThreadLimitAddsWaves) {
  if (!has_mps()) GTEST_SKIP() << "no MPS";
  const Played played = play(R"(
sharing: mps
duration: 1s
tenants:
  - {name: whole, requests: 1, request: &work [kernel: {block_time: 1ms, blocks: 2000, threads: 1024}]}
  - {name: quarter, requests: 1, start: 300ms, mps_threads: 25%, request: *work})");
  EXPECT_NEAR(played.p50_us(1) / played.p50_us(0), 4, 1);
  for (const ExecutionRecord& ran : played.timeline.all<ExecutionRecord>()) EXPECT_EQ(ran.crowded_out, 0ns);
}

TEST_F(Sharing, WhatTheCardCannotDoIsRefused) {
  const auto refusal = [&](const std::string& scenario, const std::string& device = "cuda:0",
                           const std::vector<std::string>& environment = {}) {
    const Outcome outcome = run_cotenant({"run", write(scenario), "--device", device}, environment);
    EXPECT_EQ(outcome.exit_code, 3);
    return outcome.err;
  };
  const std::string tenants = "tenants: [{name: a, request: [kernel: {block_time: 1ms}]}]";
  EXPECT_THAT(refusal("sharing: kernel-exclusive\n" + tenants), HasSubstr("preempts"));
  EXPECT_THAT(refusal(tenants, "cuda:99"), HasSubstr("there is no cuda:99"));
  EXPECT_THAT(refusal(tenants, "cuda:GPU-nonesuch"), HasSubstr("They are: GPU-"));
  EXPECT_THAT(refusal(tenants, "auto", {"CUDA_VISIBLE_DEVICES="}), HasSubstr("CUDA_VISIBLE_DEVICES"));
  EXPECT_THAT(refusal("tenants: [{name: a, request: [kernel: {block_time: 1ms, child: {block_time: 1ms, "
                      "launch: awaited}}]}]"),
              HasSubstr("waits for its child"));
}

TEST_F(Soak, ThirtyTwoWorkersLoseNoRecordInAMinute) {
  const Played played = play(R"(
duration: 60s
tenants:
  - {name: many, replicas: 32, wait: blocking, request: [kernel: {block_time: 500us, blocks: 32, repeat: 2}]})",
                             "kernels");
  EXPECT_EQ(played.tenant(0).at("unfinished"), 0);
  EXPECT_EQ(played.result.at("verdict").at("overlap_us"), 0);
  EXPECT_EQ(played.timeline.all<KernelRecord>().size(), 2 * played.timeline.all<RequestRecord>().size());

  // The clocks drift a millisecond apart in this time. No kernel may seem to end after the host knew it had.
  std::vector<std::vector<Instant>> kernel_ends(32);
  for (const KernelRecord& kernel : played.timeline.all<KernelRecord>())
    kernel_ends[kernel.replica].push_back(kernel.end);
  std::vector<std::size_t> requests(32);
  Duration tightest = 1s;
  for (const RequestRecord& request : played.timeline.all<RequestRecord>()) {
    const Duration wake = request.end - kernel_ends[request.replica].at(2 * requests[request.replica]++ + 1);
    if (request.end > run_start + 55s) tightest = std::min(tightest, wake);
  }
  EXPECT_GT(tightest, -10us);
  EXPECT_LT(tightest, 200us);
}

}  // namespace
}  // namespace cotenant::testing
