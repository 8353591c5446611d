#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <thread>

#include "tests/gpu/on_gpu.hpp"

// Each kind of step does on the GPU what it says.
namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;
using Steps = OnGpu;

double length_us(const auto& record) {
  return to_microseconds(record.end - record.begin);
}

TEST_F(Steps, StreamsAndEventsOrderTheWork) {
  const Played played = play(R"(
duration: 1s
tenants:
  - name: a
    requests: 1
    streams: {one: {priority: 0}, two: {priority: -1}}
    request:
      - kernel: {name: first, block_time: 20ms, stream: one}
      - kernel: {name: beside, block_time: 5ms, stream: two}
      - record: {event: done, stream: one}
      - wait: {event: done, stream: two}
      - kernel: {name: after, block_time: 5ms, stream: two}
      - kernel: {name: last, block_time: 5ms}
      - cpu: 2ms
      - query: done
      - poll: done
      - sync: {event: done}
      - sync: {stream: two}
      - sync)");
  const KernelRecord first = played.kernels("first").at(0);
  EXPECT_NEAR(length_us(first), 20'000, 300);
  EXPECT_LT(played.kernels("beside").at(0).end, first.end);
  EXPECT_GE(played.kernels("after").at(0).begin, first.end);
  EXPECT_GE(played.kernels("last").at(0).begin, played.kernels("after").at(0).end);
  EXPECT_EQ(played.calls(HostCall::query).at(0).queued, 4);
  EXPECT_NEAR(to_microseconds(played.calls(HostCall::query).at(1).end - first.end), 0, 100);
  // Waiting for its own work is not waiting for the GPU.
  for (const ExecutionRecord& ran : played.timeline.all<ExecutionRecord>())
    EXPECT_LT(ran.begin - ran.ready, 1ms);
}

TEST_F(Steps, CopiesAreTimed) {
  const Played played = play(R"(
duration: 1s
tenants:
  - name: a
    requests: 3
    request:
      - copy: {size: 64MiB, direction: to-device}
      - kernel: {name: work, block_time: 10ms}
      - copy: {size: 1MiB, direction: to-host, memory: pageable}
      - copy: {size: 64MiB, direction: on-device})");
  const std::vector<CopyRecord> copies = played.timeline.all<CopyRecord>();
  ASSERT_EQ(copies.size(), 9);
  const KernelRecord work = played.kernels("work").at(1);
  EXPECT_GT(length_us(copies[3]), 100);
  EXPECT_NEAR(to_microseconds(work.begin - copies[3].end), 0, 50);
  EXPECT_EQ(copies[4].begin, work.end);
  EXPECT_LT(length_us(played.calls(HostCall::copy).at(3)), 1000);
  EXPECT_GT(length_us(played.calls(HostCall::copy).at(4)), 9000);
}

TEST_F(Steps, CallsThatBlockAreRecorded) {
  const Played played = play(R"(
duration: 2s
tenants:
  - name: a
    requests: 1
    memory: 1GiB
    request:
      - kernel: {block_time: 100ms}
      - alloc: {name: buffer, size: 64MiB}
      - alloc: {name: host, size: 1MiB, memory: pinned}
      - free: buffer
      - kernel: {block_time: 100ms}
      - kernel: {name: local, block_time: 1ms, local_memory: 32KiB}
      - kernel: {block_time: 100ms}
      - kernel: {name: queued, block_time: 5us, repeat: 3000})");
  EXPECT_LT(length_us(played.calls(HostCall::alloc).at(0)), 20'000);
  EXPECT_GT(length_us(played.calls(HostCall::free).at(0)), 70'000);
  EXPECT_EQ(played.result.at("peak_memory_bytes").at("allocated"), (gibibyte + mebibyte * 64).count);
  EXPECT_GT(played.result.at("peak_memory_bytes").at("contexts"), (mebibyte * 50).count);
  std::vector<CallRecord> blocked = played.calls(HostCall::launch);
  std::erase_if(blocked, [](const CallRecord& call) { return length_us(call) < 50'000; });
  ASSERT_EQ(blocked.size(), 2);
  EXPECT_EQ(played.names.name_of(blocked[0].kernel), "local");
  EXPECT_GT(blocked[1].queued, 500);
  EXPECT_EQ(played.kernels("queued").size(), 3000);
}

TEST_F(Steps, BlocksFillTheSmsByTheirShape) {
  const Played played = play(R"(
duration: 1s
tenants:
  - name: a
    requests: 1
    launch_blocking: true
    request:
      - kernel: {name: threads, block_time: 2ms, blocks: 1200, threads: 512}
      - kernel: {name: registers, block_time: 2ms, blocks: 1200, threads: 512, registers: 128}
      - kernel: {name: shared, block_time: 2ms, blocks: 1200, threads: 32, shared_memory: 60KiB})",
                             "blocks");
  const int sms = played.result.at("gpu").at("sm_count");
  const auto first_wave = [&](const std::string& name) {
    const KernelRecord kernel = played.kernels(name).at(0);
    return std::ranges::count_if(played.timeline.all<BlockRecord>(), [&](const BlockRecord& block) {
      return block.kernel == kernel.name && block.begin < kernel.begin + 1ms;
    });
  };
  EXPECT_EQ(played.timeline.all<BlockRecord>().size(), 3600);
  EXPECT_EQ(first_wave("registers"), sms);
  if (played.on_h100()) {
    EXPECT_EQ(first_wave("threads"), 4 * sms);
    EXPECT_EQ(first_wave("shared"), 3 * sms);
  }
  std::set<int> used;
  for (const BlockRecord& block : played.timeline.all<BlockRecord>()) used.insert(block.sm);
  EXPECT_EQ(used.size(), sms);
  EXPECT_GT(played.calls(HostCall::launch).at(0).end, played.kernels("threads").at(0).end - 10us);
}

TEST_F(Steps, AGridThatCannotMeetGivesUp) {
  const Played played = play(R"(
duration: 1s
tenants:
  - name: a
    requests: 1
    request:
      - kernel: {name: fits, block_time: 1ms, blocks: 4, grid_barrier: 20ms}
      - kernel: {name: starves, block_time: 1ms, blocks: 1000, threads: 1024, grid_barrier: 20ms})");
  EXPECT_NEAR(length_us(played.kernels("fits").at(0)), 1000, 200);
  const std::vector<StarvationRecord> starved = played.timeline.all<StarvationRecord>();
  ASSERT_EQ(starved.size(), 1);
  EXPECT_EQ(starved[0].resident_blocks % played.result.at("gpu").at("sm_count").get<int>(), 0);
  EXPECT_EQ(starved[0].resident_blocks + starved[0].unplaced_blocks, 1000);
  EXPECT_NEAR(to_microseconds(starved[0].time - played.kernels("starves").at(0).begin), 20'000, 500);
}

TEST_F(Steps, ChildGridsFollowTheirParents) {
  const Played played = play(R"(
duration: 1s
tenants:
  - name: a
    requests: 2
    request:
      - kernel: {name: parent, block_time: 2ms, blocks: 2, child: {name: child, block_time: 1ms, blocks: 3}}
      - kernel: {name: head, block_time: 2ms, blocks: 2, child: {name: tail, block_time: 1ms, launch: tail}})");
  ASSERT_EQ(played.kernels("child").size(), 4);
  ASSERT_EQ(played.kernels("tail").size(), 4);
  EXPECT_NEAR(length_us(played.kernels("child").at(3)), 1000, 50);
  EXPECT_GE(played.kernels("child").at(2).begin, played.kernels("parent").at(1).end);
  EXPECT_GE(played.kernels("head").at(1).begin, played.kernels("child").at(3).end);
  EXPECT_GE(played.kernels("tail").at(2).begin, played.kernels("head").at(1).end);
}

TEST_F(Steps, APausedProcessKeepsItsKernelRunning) {
  const Played played = play(R"(
duration: 1s
tenants: [{name: a, requests: 1, request: [kernel: {name: work, block_time: 50ms}, pause: 100ms]}])");
  const CallRecord pause = played.calls(HostCall::pause).at(0);
  EXPECT_NEAR(length_us(pause), 100'000, 10'000);
  EXPECT_LT(played.kernels("work").at(0).end, pause.end - 40ms);
}

TEST_F(Steps, MemoryComesBackWhenAProcessEnds) {
  const Played played = play(R"(
duration: 3s
tenants:
  - {name: clean, request: [alloc: 30%, cpu: 400ms, exit]}
  - {name: abrupt, request: [alloc: 30%, cpu: 400ms, kernel: {block_time: 300ms}, exit: abrupt]}
  - {name: early, start: 200ms, requests: 1, request: [alloc: 75%]}
  - {name: late, start: 1800ms, requests: 1, request: [alloc: 75%]})",
                             "calls", 4);
  EXPECT_EQ(played.tenant(0).at("status"), "ok");
  EXPECT_EQ(played.tenant(1).at("status"), "ok");
  EXPECT_THAT(played.result.at("failures").at(0).at("cause"), HasSubstr("out of memory"));
  EXPECT_EQ(played.result.at("failures").size(), 1);
  EXPECT_EQ(played.tenant(3).at("requests"), 1);
}

TEST_F(Steps, TheEndOfTheDrainCutsKernelsShort) {
  const Played played = play(R"(
duration: 100ms
drain: 100ms
tenants:
  - {name: endless, request: [kernel: {block_time: 20s, blocks: 600, threads: 1024, repeat: 2}]}
  - {name: huge, memory: 16000GiB, arrivals: {every: 10ms}, request: [cpu: 1ms]})",
                             "kernels", 4);
  EXPECT_EQ(played.tenant(0).at("status"), "ok");
  EXPECT_EQ(played.tenant(0).at("requests"), 0);
  EXPECT_EQ(played.tenant(0).at("unfinished"), 1);
  EXPECT_EQ(played.tenant(1).at("unfinished"), 10);
  EXPECT_NEAR(length_us(played.timeline.all<KernelRecord>().at(0)), 200'000, 50'000);
}

TEST_F(Steps, IdleWaitsEndOnTime) {
  const Played played = play(R"(
duration: 500ms
tenants: [{name: a, arrivals: {every: 5ms}, request: [kernel: {block_time: 100us}]}])");
  std::vector<Duration> late;
  for (const RequestRecord& request : played.timeline.all<RequestRecord>())
    late.push_back(request.start - request.due);
  std::ranges::sort(late);
  ASSERT_EQ(late.size(), 100);
  EXPECT_LT(late[50], 5us);

  std::vector<double> launches_us;
  for (const CallRecord& launch : played.calls(HostCall::launch)) launches_us.push_back(length_us(launch));
  std::ranges::sort(launches_us);
  EXPECT_LT(launches_us.at(50), 30) << "the sleep has left the core cold";
  // Each request spins for 110 us of its 5 ms. The waits between them do not count.
  EXPECT_GT(played.tenant(0).at("cpu_cores"), 0.01);
  EXPECT_LT(played.tenant(0).at("cpu_cores"), 0.06);
}

TEST_F(Steps, AnInterruptKeepsTheResultsSoFar) {
  Process run({cotenant_program(), "run", "--json", "--verbose", write(R"(
duration: 60s
tenants:
  - {name: quick, request: [kernel: {block_time: 1ms}]}
  - {name: endless, request: [kernel: {block_time: 30s}]})")});
  ASSERT_TRUE(gets_ready(run));
  std::this_thread::sleep_for(200ms);
  kill(-run.pid(), SIGINT);
  const Outcome outcome = run.wait();
  EXPECT_EQ(outcome.exit_code, 130);
  EXPECT_GT(outcome.json().at("tenants").at(0).at("requests"), 10);
  EXPECT_EQ(outcome.json().at("tenants").at(1).at("status"), "interrupted");
}

}  // namespace
}  // namespace cotenant::testing
