#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>

#include "analysis/analyser.hpp"
#include "orchestrator/timeline_file.hpp"
#include "scenario/read_scenario.hpp"
#include "tests/support/replay_timeline.hpp"
#include "tests/support/scratch.hpp"

// The analysis, on timelines that tests/gpu recorded on an H100. docs/architecture.md says how to
// record them again.
namespace cotenant {
namespace {

analysis::Summary analysed(const std::string& name) {
  const Scenario scenario = read_scenario("tests/recordings/" + name + ".yaml");
  NameTable names;
  analysis::Analyser analyser(scenario, names);
  const Origin origin = replay_timeline("tests/recordings/" + name + ".jsonl", names, analyser);
  EXPECT_EQ(origin.source, Source::measured);
  return analyser.summarise(origin);
}

TEST(Recordings, BusyTenantsAreTimeSliced) {
  for (const char* name : {"busy-2", "busy-4", "busy-8"}) {
    SCOPED_TRACE(name);
    const analysis::Verdict verdict = analysed(name).verdict;
    EXPECT_EQ(verdict.execution, analysis::Execution::time_sliced);
    EXPECT_NEAR(to_microseconds(verdict.slice.value()), 2090, 2090 * 0.03);
    EXPECT_NEAR(to_microseconds(verdict.context_switch.value()), 152, 152 * 0.10);
    EXPECT_EQ(verdict.overlap, 0ns);
  }
}

TEST(Recordings, ShortKernelsTakeTurns) {
  const analysis::Verdict verdict = analysed("short-loops").verdict;
  EXPECT_EQ(verdict.execution, analysis::Execution::kernel_exclusive);
  EXPECT_EQ(verdict.slice, std::nullopt);
  EXPECT_NEAR(to_microseconds(verdict.context_switch.value()), 137, 7);
}

TEST(Recordings, ShortKernelsOverlapUnderMps) {
  EXPECT_EQ(analysed("short-loops-mps").verdict.execution, analysis::Execution::concurrent);
}

TEST(Recordings, OneTenantWaitsForNobody) {
  const analysis::Summary summary = analysed("alone");
  EXPECT_EQ(summary.verdict.execution, analysis::Execution::uncontended);
  EXPECT_NEAR(to_microseconds(summary.tenants[0].blame.mean.own_gpu), 100, 2);
  EXPECT_THAT(analysis::culprits_among(summary.tenants[0].blame.mean.tenants, 3).named, ::testing::IsEmpty());
}

TEST(Recordings, AVictimWaitsForTwoBusyTenants) {
  const analysis::TenantSummary victim = analysed("victim-beside-two").tenants[0];
  EXPECT_NEAR(to_microseconds(victim.served.latency.quantile(0.5)), 4710, 4710 * 0.15);
  EXPECT_GT(victim.blame.mean.tenants[1], victim.blame.mean.total() / 2);
}

TEST(Recordings, OnlyTheBusyNeighbourIsBlamed) {
  const analysis::Summary summary = analysed("victim-busy-idle");
  const analysis::Blame& blame = summary.tenants[0].blame.mean;
  EXPECT_THAT(analysis::culprits_among(blame.tenants, 3).named, ::testing::ElementsAre(1));
  EXPECT_NEAR(to_microseconds(blame.total()), to_microseconds(summary.tenants[0].served.latency.mean()), 1);
  EXPECT_EQ(summary.tenants[2].gpu_share, 0);
}

TEST(TimelineFile, ReadsBackWhatItWrote) {
  const testing::Scratch scratch;
  const std::string recording = "tests/recordings/victim-busy-idle.jsonl";
  NameTable names;
  TimelineWriter writer(scratch.path("copy"), Detail::blocks);
  const Origin origin = replay_timeline(recording, names, writer);
  writer.finish(names, origin);
  const std::string whole = testing::contents_of(scratch.path("copy"));

  // Requests have gained two fields since the recording was made, which are 0 without an LLM server.
  const auto without_header = [](const std::string& text) { return text.substr(text.find('\n')); };
  const std::string expected = std::regex_replace(without_header(testing::contents_of(recording)),
                                                  std::regex(R"((\["request"[^\]]*)\])"), "$1,0,0]");
  EXPECT_TRUE(without_header(whole) == expected);

  const std::size_t last_line = whole.rfind("{\"names\"");
  const std::string records = whole.substr(0, last_line);
  for (const std::string& broken : {std::string(), whole.substr(0, whole.size() / 2), records,
                                    records + "[\"exit\",0,99,0,0,0,0]\n" + whole.substr(last_line),
                                    records + "[\"exit\",-1,0,0,0,0,0]\n" + whole.substr(last_line)}) {
    NameTable unused;
    Sink nowhere;
    EXPECT_THROW(replay_timeline(scratch.write("broken", broken), unused, nowhere), InputError);
  }
}

// The file stands for an earlier release where it lacks `batch_size`, and for a later one where it has
// `tokens`.
TEST(TimelineFile, StaysReadableWhenARecordGainsAField) {
  const testing::Scratch scratch;
  const std::string file = scratch.write(
      "timeline",
      R"({"fields":{"request":"replica tokens instance due end start"},"kind":"timeline","version":1}
["request",1,99,2,30,50,40]
{"names":[""],"origin":{"gpu":"H100","tokens_known":true}}
)");
  NameTable names;
  StoredTimeline timeline(Detail::requests);
  EXPECT_EQ(replay_timeline(file, names, timeline).gpu, "H100");
  const RequestRecord request = timeline.all<RequestRecord>().at(0);
  EXPECT_EQ(request.replica, 1);
  EXPECT_EQ(request.instance, 2);
  EXPECT_EQ(request.due, Instant(30ns));
  EXPECT_EQ(request.start, Instant(40ns));
  EXPECT_EQ(request.end, Instant(50ns));
  EXPECT_EQ(request.batch_size, 1);
}

}  // namespace
}  // namespace cotenant
