#include <gmock/gmock.h>

#include <boost/random/uniform_int_distribution.hpp>

#include "base/random.hpp"
#include "tests/analysis/made_timeline.hpp"

namespace cotenant::testing {
namespace {

using ::testing::ElementsAre;
using Cause = analysis::BlockedCalls::Cause;

// Two busy replicas. With `kernel`, each slice comes as the harness sees it: kernel by kernel, with gaps.
MadeTimeline round_robin(std::optional<double> kernel = std::nullopt) {
  MadeTimeline made({"a", "b"});
  std::array<double, 2> ready{};
  for (int turn = 0; turn < 20; ++turn) {
    double begin = turn * (2090.0 + 152);
    const double end = begin + 2090;
    double& since = ready.at(turn % 2);
    for (; kernel && begin + *kernel + 2 < end; begin += *kernel + 1.7) {
      made.ran(turn % 2, since, begin, begin + *kernel);
      since = begin + *kernel;
    }
    made.preempted(turn % 2, since, begin, end);
    since = end;
  }
  made.request(0, 0, 0, ready[0]);
  return made;
}

TEST(Verdict, MergedAndSingleKernelsGiveTheSameFigures) {
  for (const analysis::Summary& summary : {round_robin().summary(), round_robin(100).summary()}) {
    EXPECT_EQ(summary.verdict.execution, analysis::Execution::time_sliced);
    EXPECT_EQ(summary.verdict.slice, 2090us);
    EXPECT_EQ(summary.verdict.context_switch, 152us);
    EXPECT_EQ(summary.verdict.overlap, 0us);
    EXPECT_EQ(summary.verdict.busy, 20 * 2090us);
    EXPECT_EQ(summary.verdict.context_changes, 19);
    EXPECT_DOUBLE_EQ(summary.tenants[0].gpu_share.value_or(0), 0.0209);
    const analysis::Blame& blame = summary.tenants[0].blame.mean;
    EXPECT_EQ(blame.own_gpu, 10 * 2090us);
    EXPECT_EQ(blame.switches, 18 * 152us);
    EXPECT_EQ(blame.own_host, 0us);
    EXPECT_THAT(blame.tenants, ElementsAre(0us, 9 * 2090us));
  }
}

TEST(Verdict, TheDriversInterruptionDoesNotEndASlice) {
  MadeTimeline made({"a", "b"});
  made.preempted(0, 0, 0, 1000);
  made.preempted(0, 1000, 1030, 2090);
  made.ran(1, 0, 2242, 3000);
  const analysis::Verdict verdict = made.summary().verdict;
  EXPECT_EQ(verdict.slice, 2090us);
  EXPECT_EQ(verdict.context_changes, 1);
  EXPECT_EQ(verdict.interruptions, 1);
}

TEST(Verdict, ALoneContextThatOutlivedItsSliceGivesNoSliceLength) {
  MadeTimeline made({"hog", "api"});
  made.preempted(0, 0, 0, 20'000);
  made.ran(1, 19'995, 20'152, 20'252);
  const analysis::Verdict verdict = made.summary().verdict;
  EXPECT_EQ(verdict.execution, analysis::Execution::time_sliced);
  EXPECT_EQ(verdict.slice, std::nullopt);
  EXPECT_EQ(verdict.context_switch, 152us);
}

TEST(Verdict, NorDoesOneThatRanAloneForMostOfItsTurn) {
  MadeTimeline made({"hog", "api"});
  made.preempted(0, 0, 0, 20'000);
  made.ran(1, 18'500, 20'152, 20'252);
  EXPECT_EQ(made.summary().verdict.slice, std::nullopt);
}

TEST(Verdict, InASharedContextAGapIsNoSwitch) {
  MadeTimeline made({"a", "b"});
  made.scenario.sharing = Sharing::mps;
  made.preempted(0, 0, 0, 1000);
  made.ran(1, 0, 1030, 2000);
  made.request(1, 0, 0, 2000);
  const analysis::Summary summary = made.summary();
  EXPECT_EQ(summary.verdict.context_changes, 0);
  EXPECT_EQ(summary.verdict.interruptions, 1);
  EXPECT_EQ(summary.tenants[1].blame.mean.switches, 0us);
}

TEST(Verdict, OneChangeInAHundredInMidKernelIsStillKernelExclusive) {
  for (const auto& [cut, execution] : {std::pair{1, analysis::Execution::kernel_exclusive},
                                       std::pair{2, analysis::Execution::time_sliced}}) {
    MadeTimeline made({"a", "b"});
    for (int turn = 0; turn <= 100; ++turn) {
      made.ran(turn % 2, std::max(0, turn * 237 - 360), turn * 237, turn * 237 + 100);
      made.last_stretch().preempted = turn < cut;
    }
    const analysis::Verdict verdict = made.summary().verdict;
    EXPECT_EQ(verdict.execution, execution);
    EXPECT_EQ(verdict.context_switch, 137us);
    EXPECT_EQ(verdict.slice.has_value(), execution == analysis::Execution::time_sliced);
  }
}

TEST(Verdict, LaunchLatencyIsNeitherAWaitNorASwitch) {
  MadeTimeline made({"a", "b"});
  made.ran(0, 0, 6, 106);
  made.ran(1, 1000, 1006, 1106);
  made.request(1, 1000, 1000, 1110);
  const analysis::Summary summary = made.summary();
  EXPECT_EQ(summary.verdict.execution, analysis::Execution::uncontended);
  EXPECT_EQ(summary.verdict.context_switch, std::nullopt);
  EXPECT_EQ(summary.tenants[1].blame.mean.own_host, 10us);
}

TEST(Verdict, OverlapCountsBetweenReplicasOnlyAndFromOnePercent) {
  MadeTimeline made({"a", "b"});
  made.ran(0, 0, 0, 1000);
  made.ran(0, 100, 100, 900);
  made.ran(1, 500, 506, 516);
  EXPECT_EQ(made.summary().verdict.execution, analysis::Execution::uncontended);
  made.ran(1, 600, 600, 601);
  EXPECT_EQ(made.summary().verdict.execution, analysis::Execution::concurrent);
  EXPECT_EQ(made.summary().verdict.overlap, 11us);
}

TEST(Blame, StaysWithinAMigInstance) {
  MadeTimeline made({"a", "b", "elsewhere"});
  made.scenario.sharing = Sharing::mig;
  made.scenario.tenants[0].mig_instance = made.scenario.tenants[1].mig_instance = "shared";
  made.ran(2, 0, 0, 5000);
  made.preempted(0, 0, 0, 2000);
  made.ran(1, 0, 2150, 2250);
  made.request(1, 0, 0, 2250);
  const analysis::Summary summary = made.summary();
  EXPECT_EQ(summary.verdict.execution, analysis::Execution::concurrent);
  EXPECT_THAT(summary.tenants[1].blame.mean.tenants, ElementsAre(2000us, 0us, 0us));
  EXPECT_EQ(summary.tenants[1].blame.mean.switches, 150us);
}

TEST(Blame, NamesItsOwnTenantForAnotherReplicaAndSplitsCrowding) {
  MadeTimeline made({"api", "batch"});
  made.scenario.tenants[0].replicas = 2;
  made.ran(1, 0, 0, 400);
  made.ran(2, 400, 400, 1000);
  made.ran(0, 100, 300, 700);
  made.last_stretch().crowded_out = 200us;
  made.request(0, 20, 90, 705);
  const analysis::Blame blame = made.summary().tenants[0].blame.mean;
  EXPECT_EQ(blame.queue, 70us);
  EXPECT_EQ(blame.own_host, 15us);
  EXPECT_EQ(blame.own_gpu, 200us);
  EXPECT_THAT(blame.tenants, ElementsAre(200us + 50us, 150us));
}

TEST(Blame, ACopyWaitsForCopiesAndDoesNotHideAKernelsWait) {
  MadeTimeline made({"api", "loader", "hog"});
  const auto copy = [&](ReplicaIndex replica, double ready, double begin, double end) {
    made.records.emplace_back(
        CopyRecord{.replica = replica, .ready = at_us(ready), .begin = at_us(begin), .end = at_us(end)});
  };
  made.preempted(2, 0, 0, 2000);
  copy(1, 0, 0, 300);
  copy(0, 100, 300, 400);
  copy(0, 1000, 1000, 1100);
  made.ran(0, 400, 2150, 2250);
  made.request(0, 100, 100, 2250);
  const analysis::Blame blame = made.summary().tenants[0].blame.mean;
  EXPECT_EQ(blame.own_gpu, 300us);
  EXPECT_THAT(blame.tenants, ElementsAre(0us, 200us, 1500us));
}

TEST(Blame, OfTheSlowestPercentHoldsBeyondTheRequestsThatAreKept) {
  MadeTimeline made({"api"});
  for (int request = 0; request < 30'000; ++request)
    made.request(0, 0, request % 100 == 0 ? 900 : 0, request % 100 == 0 ? 1000 : 50);
  const analysis::TenantSummary api = made.summary().tenants[0];
  EXPECT_EQ(api.tail_blame.requests, 300);
  EXPECT_EQ(api.tail_blame.mean.queue, 900us);
  EXPECT_EQ(api.blame.mean.queue, 9us);
  EXPECT_EQ(api.slowest.size(), 100);
}

// Requests of three replicas with stretches and copies anywhere in and around them. The last tenant is idle.
MadeTimeline random_timeline(int seed) {
  MadeTimeline made({"a", "b", "c", "idle"});
  Random random = random_for(seed, "timeline");
  const auto up_to = [&](int most) { return boost::random::uniform_int_distribution<>(0, most)(random); };
  std::vector<std::pair<int, std::vector<Record>>> by_start;
  for (ReplicaIndex replica = 0; replica < 3; ++replica) {
    for (int start = 0; start < 60'000;) {
      const int length = 1 + up_to(1000);
      for (int stretch = up_to(3); stretch > 0; --stretch) {
        const int ready = start + up_to(length);
        const int begin = ready + up_to(start + length - ready);
        const int end = begin + up_to(start + length + 5 - begin);
        made.ran(replica, ready, begin, end);
        made.last_stretch().preempted = up_to(1) == 0;
        made.last_stretch().crowded_out = from_microseconds(up_to(1) * up_to(end - begin));
        if (up_to(4) == 0)
          made.records.back() =
              CopyRecord{.replica = replica, .ready = at_us(ready), .begin = at_us(begin), .end = at_us(end)};
      }
      made.request(replica, std::max(0, start - up_to(50)), start, start + length);
      by_start.emplace_back(start, std::exchange(made.records, {}));
      start += length + up_to(300);
    }
  }
  std::ranges::stable_sort(by_start, {}, [](const auto& entry) { return entry.first; });
  for (const auto& [start, records] : by_start)
    made.records.insert(made.records.end(), records.begin(), records.end());
  return made;
}

std::vector<Duration> parts_of(const analysis::Blame& blame) {
  std::vector<Duration> parts = blame.tenants;
  parts.insert(parts.end(), {blame.own_gpu, blame.own_host, blame.queue, blame.switches});
  return parts;
}

TEST(Blame, SumsToTheLatencyWheneverRecordsSettle) {
  for (int seed = 0; seed < 40; ++seed) {
    const MadeTimeline made = random_timeline(seed);
    int settlings = 0;
    const auto check = [](const analysis::BlamedRequest& blamed) {
      ASSERT_EQ(blamed.blame.total(), blamed.latency());
      ASSERT_GE(std::ranges::min(parts_of(blamed.blame)), 0ns);
      ASSERT_EQ(blamed.blame.tenants.back(), 0ns);
    };
    analysis::Analyser analyser(made.scenario, made.names,
                                {.request = check, .settled = [&](Instant) { ++settlings; }});
    for (const Record& record : made.records) {
      analyser.deliver(record);
      if (const auto* request = std::get_if<RequestRecord>(&record)) analyser.settle(request->start);
    }
    const analysis::Summary piecemeal = analyser.summarise({});
    const analysis::Summary at_once = made.summary();
    ASSERT_GT(settlings, 1);
    EXPECT_EQ(piecemeal.verdict, at_once.verdict);
    for (int tenant = 0; tenant < 3; ++tenant) {
      EXPECT_EQ(parts_of(piecemeal.tenants[tenant].blame.mean), parts_of(at_once.tenants[tenant].blame.mean))
          << seed;
    }
  }
}

analysis::BlockedCalls blocked(CallRecord call, const Step& step = Cpu{}, bool launch_blocking = false) {
  MadeTimeline made({"a"});
  made.scenario.tenants[0].launch_blocking = launch_blocking;
  made.scenario.tenants[0].work.push_back(
      {.workload = std::make_shared<Workload>(Workload{.requests = {{step}}})});
  made.ran(0, 0, 0, 200'000, "train");
  call.kernel = made.names.intern("next");
  call.begin = at_us(2000);
  if (call.end == run_start) call.end = at_us(200'010);
  made.records.emplace_back(call);
  const analysis::Summary summary = made.summary();
  return summary.blocked_calls.empty() ? analysis::BlockedCalls{} : summary.blocked_calls.front();
}

TEST(BlockedCalls, GetTheirCause) {
  EXPECT_EQ(blocked({.call = HostCall::free}).cause, Cause::own_kernels);
  EXPECT_EQ(blocked({.call = HostCall::free}).kernel, "train");
  EXPECT_EQ(blocked({.queued = 1021}).cause, Cause::full_queue);
  EXPECT_EQ(blocked({.queued = 1021}).queue_depth, 1021);
  EXPECT_EQ(blocked({}, Cpu{}, true).cause, Cause::launch_blocking);
  EXPECT_EQ(blocked({}, Launches{.kernels = {{.name = "next", .local_memory = kibibyte}}}).cause,
            Cause::local_memory);
  EXPECT_EQ(blocked({.call = HostCall::copy}, Copy{.pinned = false}).cause, Cause::pageable_copy);
  const analysis::BlockedCalls slow =
      blocked({.call = HostCall::alloc_pinned, .queued = 1, .end = at_us(3100)});
  EXPECT_EQ(std::tie(slow.count, slow.cause, slow.kernel), std::tuple(1, Cause::unknown, ""));
  EXPECT_EQ(blocked({.call = HostCall::sync}).count, 0);
  EXPECT_EQ(blocked({.call = HostCall::free, .end = at_us(2900)}).count, 0);
}

TEST(Resources, MemoryPeaksByTimeAndLostRecordsAreTold) {
  MadeTimeline made({"a", "b"});
  made.records = {MemoryRecord{1, at_us(200), mebibyte, gibibyte * 2},
                  MemoryRecord{0, at_us(0), mebibyte, gibibyte},
                  ExitRecord{.replica = 0, .time = at_us(100), .cpu_time = 50us, .lost_records = 7}};
  const analysis::Summary summary = made.summary();
  EXPECT_EQ(summary.peak_memory.total(), mebibyte + gibibyte * 2);
  EXPECT_EQ(summary.tenants[0].peak_memory.allocated, gibibyte);
  EXPECT_EQ(summary.tenants[0].cpu_cores, 0.5);
  EXPECT_THAT(summary.warnings, ElementsAre(::testing::HasSubstr("lost 7 records")));
}

TEST(Resources, WhatWasNotSeenIsNotZero) {
  MadeTimeline made({"untraced", "killed", "sleeper"});
  made.scenario.tenants[0].command = Program{};
  made.request(0, 0, 0, 5000);
  made.records.emplace_back(ExitRecord{.replica = 0, .time = at_us(5000)});
  made.records.emplace_back(ExitRecord{.replica = 1, .status = ReplicaStatus::crashed, .time = at_us(5000)});
  made.records.emplace_back(ExitRecord{.replica = 2, .time = at_us(5000)});
  const analysis::Summary summary = made.summary({.source = Source::measured});
  EXPECT_EQ(summary.tenants[0].served.latency.count(), 1);
  EXPECT_EQ(summary.tenants[0].blame.requests, 0);
  EXPECT_FALSE(summary.tenants[0].gpu_share);
  EXPECT_FALSE(summary.tenants[0].cpu_cores);
  EXPECT_FALSE(summary.tenants[1].cpu_cores);
  EXPECT_EQ(summary.tenants[2].cpu_cores, 0.0);
  EXPECT_EQ(summary.tenants[2].gpu_share, 0.0);
}

}  // namespace
}  // namespace cotenant::testing
