#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "analysis/analyser.hpp"
#include "analysis/expectations/expectation_watch.hpp"
#include "base/random.hpp"
#include "tests/behaviours/block_starts.hpp"
#include "tests/support/process.hpp"
#include "tests/support/replay_timeline.hpp"

// The `expect` block, folders of scenarios, and both on timelines that an H100 recorded.
namespace cotenant::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// In each of two requests, a runs for 10 ms and then b for 5 ms. `idle` does nothing.
std::string expecting(const std::string& expectation) {
  return R"(version: 1
gpu: h100
duration: 100ms
tenants:
  - name: app
    requests: 2
    request: [kernel: {name: a, block_time: 10ms, blocks: 3}, kernel: {name: b, block_time: 5ms}]
  - {name: idle, requests: 0, request: [kernel: {name: unused, block_time: 1ms}]}
expect:
  - {)" + expectation +
         "}\n";
}

Outcome simulate_text(const std::string& scenario, const std::vector<std::string>& options = {}) {
  const Scratch scratch;
  std::vector<std::string> arguments{"simulate", scratch.write("s.yaml", scenario)};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return run_cotenant(arguments);
}

TEST(Expect, EachCheckIsMetOnOneSideOfItsBoundAndMissedOnTheOther) {
  for (const auto& [subject, met, missed] : std::vector<std::array<std::string, 3>>{
           {"", "verdict: uncontended", "verdict: Time_Sliced"},
           {"", "overlap: 0s", "overlap: {min: 1ns}"},
           {"tenant: app,", "requests: 2", "requests: {min: 3}"},
           {"tenant: app,", "p95: 15ms", "p95: 16ms"},
           {"tenant: app,", "p99: {about: 16ms, within: 10%}", "p99: {max: 15ms}"},
           {"kernel: a,", "count: 2", "count: 1"},
           {"kernel: a,", "duration: {min: 10ms, max: 10ms}", "duration: {max: 9999999ns}"},
           {"kernel: a,", "end: 25ms", "end: 10ms"},
           {"kernel: a,", "at_once: 1", "at_once: 2"},
           {"kernel: a,", "sms_used: 3", "sms_used: 2"},
           {"kernel: a,", "apart_from: b", "overlaps: b"},
           {"kernel: a,", "ends_during: b", "before: b"},
           {"kernel: a, since: b,", "start: -10ms", "start: 10ms"},
           {"kernel: b, tenant: app,", "delay: 10ms", "delay: 5ms"},
           {"call: launch,", "count: 4", "blocked: true"},
           {"call: launch, nth: 2,", "queued: 1", "queued: 0"},
           {"call: sync,", "count: 2", "blocked: false"}}) {
    const std::string about = subject + " ";
    EXPECT_EQ(simulate_text(expecting(about + met)).exit_code, 0) << subject << met;
    EXPECT_EQ(simulate_text(expecting(about + missed)).exit_code, 1) << subject << missed;
  }
}

TEST(Expect, AMissShowsExpectedBesideObserved) {
  const std::string scenario = expecting("kernel: b, since: a, start: {max: 2ms}");
  EXPECT_THAT(simulate_text(scenario).out,
              AllOf(HasSubstr("MISSED"), HasSubstr("start at most 2ms since the start of a  10 ms"),
                    HasSubstr("1 of 1 expectation missed")));
  const nlohmann::json outcome = simulate_text(scenario, {"--json"}).json().at("expectations").at(0);
  EXPECT_EQ(outcome.at("met"), false);
  EXPECT_EQ(outcome.at("line"), 10);
  EXPECT_EQ(outcome.at("subject"), "kernel b");
  EXPECT_EQ(outcome.at("observed"), "10 ms");
}

TEST(Expect, WhatNeverAppearsIsMissed) {
  for (const char* vacuous :
       {"kernel: unused, starves: false", "kernel: unused, apart_from: a", "kernel: a, apart_from: unused",
        "kernel: a, after: unused", "kernel: a, since: unused, start: {max: 1h}",
        "call: free, blocked: false", "call: launch, nth: 5, blocked: false",
        "call: launch, tenant: idle, blocked: false", "tenant: idle, p50: {max: 1h}", "slice: {max: 1h}"}) {
    EXPECT_EQ(simulate_text(expecting(vacuous)).exit_code, 1) << vacuous;
  }
}

TEST(Expect, AMistakeNamesItsLineAndTheRemedy) {
  for (const auto& [mistake, remedy] : std::vector<std::pair<std::string, std::string>>{
           {"kernel: unusd, count: 1", "did you mean `unused`?"},
           {"kernel: a, after: unusd", "did you mean `unused`?"},
           {"kernel: a, since: {end: unusd}, start: 1ms", "did you mean `unused`?"},
           {"tenant: apps, status: ok", "did you mean `app`?"},
           {"tenant: idle, kernel: a, count: 1", "tenant `idle` launches no kernel `a`"},
           {"kernel: a", "expects nothing"},
           {"kernel: a, overlaps: a", "at_once"},
           {"tenant: app, starves: true", "is a check on a kernel"},
           {"kernel: a, since: b, duration: 1ms", "needs `start`"},
           {"kernel: a, nth: 1, count: 1", "only beside `call`"},
           {"call: free, kernel: a, blocked: true", "waits_for"},
           {"kernel: a, duration: 10", "needs a unit"},
           {"kernel: a, duration: < 2ms", "{max: ...}"},
           {"kernel: a, duration: {}", "needs `min`, `max` or `about`"},
           {"kernel: a, duration: {min: 2ms, max: 1ms}", "is above `max`"},
           {"verdict: uncontended, only_on: {from: ada, up_to: fermi}", "no GPU is meant"}}) {
    const Scratch scratch;
    const Outcome outcome = run_cotenant({"check", scratch.write("s.yaml", expecting(mistake))});
    EXPECT_EQ(outcome.exit_code, 2) << mistake;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("s.yaml:10"), HasSubstr(remedy)));
  }
}

TEST(Expect, TheKernelsOfATraceAreCheckedOnceItIsRead) {
  const std::string trace =
      std::filesystem::absolute("tests/fixtures/h100/pytorch/resnet50_b1.cuda-only.json.gz");
  const Outcome outcome = simulate_text("version: 1\ngpu: h100\ntenants: [{name: a, workload: {trace: '" +
                                        trace + "'}}]\nexpect: [{kernel: nowhere, count: 1}]");
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("no tenant launches a kernel `nowhere`"));
}

TEST(Expect, OneForAnotherGpuIsSkippedInPlainSight) {
  const std::string scenario = expecting("verdict: concurrent, only_on: {up_to: maxwell}");
  const Outcome outcome = simulate_text(scenario);
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("it is for maxwell or earlier"), HasSubstr("No expectation applies")));
  EXPECT_EQ(simulate_text(scenario, {"--gpu", "k20"}).exit_code, 1);
}

TEST(Expect, OnlyTheFailureThatIsExpectedIsExcused) {
  const auto exit_code = [](const std::string& expectation) {
    return simulate_text(
               "version: 1\ngpu: h100\ntenants: [{name: big, memory: 1000GiB, request: [cpu: 1ms]}]\n"
               "expect: [{tenant: big, " +
               expectation + "}]")
        .exit_code;
  };
  EXPECT_EQ(exit_code("status: out-of-memory"), 0);
  EXPECT_EQ(exit_code("status: crashed"), 4);
  EXPECT_EQ(exit_code("requests: 0"), 4);
}

TEST(Expect, TheTraceShowsWhichSmGotEachBlock) {
  const Scratch out;
  const std::string file = "configs/behaviours/09-streams-overlap-gts450.yaml";
  ASSERT_EQ(run_cotenant({"simulate", file, "--out", out.path(), "--trace-blocks"}).exit_code, 0);
  const nlohmann::json trace = nlohmann::json::parse(contents_of(out.path("trace.json")));
  std::map<int, int> sms_of_b;
  for (const nlohmann::json& event : trace.at("traceEvents")) {
    if (event.value("cat", "") == "block" && event.at("name") == "b")
      sms_of_b[event["args"]["block"]] = event["args"]["sm"];
  }
  EXPECT_EQ(sms_of_b, (std::map<int, int>{{0, 0}, {1, 1}, {2, 2}, {3, 3}}));
}

TEST(CoRunning, AgreesWithLookingAtEveryInstant) {
  constexpr int span = 60;
  for (int seed = 0; seed < 200; ++seed) {
    Random random = random_for(seed, "co-running", 0);
    analysis::CoRunning sweep;
    // By instant, replica and kind: kernels of the first set, of the second, and executions.
    std::array<std::array<std::array<int, 3>, 2>, std::size_t{2} * span> active{};
    for (int begin = 0; begin < span; begin += static_cast<int>(random() % 4)) {
      sweep.settle(run_start + Duration(begin));
      const int end = begin + static_cast<int>(random() % 20);
      const auto replica = static_cast<ReplicaIndex>(random() % 2);
      const auto kind = random() % 3;
      const Instant from{Duration(begin)};
      const Instant to{Duration(end)};
      if (kind == 2) sweep.add(ExecutionRecord{.replica = replica, .begin = from, .end = to});
      sweep.add(KernelRecord{.replica = replica, .begin = from, .end = to}, kind == 0, kind == 1);
      for (int instant = begin; instant < end; ++instant) ++active.at(instant).at(replica).at(kind);
    }
    sweep.settle(never);
    Duration together{};
    int most = 0;
    for (const auto& [one, two] : active) {
      const auto running = [&](int kind) {
        return (one[2] > 0 ? one.at(kind) : 0) + (two[2] > 0 ? two.at(kind) : 0);
      };
      most = std::max(most, running(0));
      together += Duration(running(0) > 0 && running(1) > 0 ? 1 : 0);
    }
    EXPECT_EQ(sweep.together(), together) << seed;
    EXPECT_EQ(sweep.most_of_first(), most) << seed;
  }
}

TEST(Folder, PrintsALineForEachScenarioAndExitsOneIfAnyDiffers) {
  const Scratch folder;
  folder.write("a.yaml", expecting("kernel: a, count: 2"));
  folder.write("card.yaml", "version: 1\nname: mine\nlike: h100\n");
  folder.write("notes.txt", "not: [yaml");
  folder.write("c.YML", "version: 1\ngpu: h100\ntenants: [{name: a, request: [cpu: 1ms]}]");
  EXPECT_EQ(run_cotenant({"simulate", folder.path()}).exit_code, 0);
  folder.write("b.yaml", expecting("kernel: a, count: 3"));
  const Outcome outcome = run_cotenant({"simulate", folder.path()});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("holds         a.yaml"), HasSubstr("DIFFERS       b.yaml"),
                                 HasSubstr("expected count 3; observed: 2"), HasSubstr("not testable  c.YML"),
                                 HasSubstr("Holds: 1. Differs: 1. Not testable on this device: 1.")));
}

TEST(Folder, OutKeepsEachResultInAFolderOfItsName) {
  const Scratch folder;
  const Scratch out;
  const std::string file = folder.write("a.yaml", expecting("kernel: a, count: 2"));
  folder.write("b.yaml", expecting("kernel: a, count: 3"));
  const Outcome outcome = run_cotenant({"simulate", folder.path(), "--out", out.path(), "--json"});
  EXPECT_EQ(outcome.exit_code, 1) << outcome.err;
  EXPECT_EQ(contents_of(out.path("summary.json")), outcome.out);
  EXPECT_EQ(contents_of(out.path("a/summary.json")), run_cotenant({"simulate", file, "--json"}).out);

  out.write("b/trace.json", "mine");
  const Outcome refused = run_cotenant({"simulate", folder.path(), "--out", out.path()});
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_EQ(refused.out, "") << "nothing is played";
  folder.write("a.yml", expecting("kernel: a, count: 2"));
  EXPECT_THAT(run_cotenant({"simulate", folder.path(), "--out", out.path()}).err, HasSubstr("rename one"));
}

TEST(Folder, PlaysNothingIfItIsEmptyOrAFileIsBad) {
  const Scratch folder;
  EXPECT_EQ(run_cotenant({"simulate", folder.path()}).exit_code, 2);
  folder.write("a.yaml", expecting("kernel: a, count: 2"));
  folder.write("z.yaml", "version: 1\ntenant: []");
  const Outcome outcome = run_cotenant({"simulate", folder.path()});
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("z.yaml:2"));
}

TEST(H100Recordings, MeetTheExpectationsAndStartTheirBlocksAsSimulated) {
  int recordings = 0;
  for (const auto& recording : std::filesystem::directory_iterator("tests/fixtures/h100/behaviours")) {
    const std::string stem = recording.path().stem();
    const std::string file = "configs/behaviours/" + stem + ".yaml";
    const Scenario scenario = workloads::load_scenario(file);
    NameTable names;
    // The recording gives its names last, and the watch needs them from the start.
    StoredTimeline timeline(Detail::blocks);
    const Origin origin = replay_timeline(recording.path(), names, timeline);
    analysis::Analyser analyser(scenario, names);
    analysis::ExpectationWatch watch(scenario, names);
    for (const Record& record : timeline.records()) {
      analyser.deliver(record);
      watch.deliver(record);
    }
    EXPECT_EQ(origin.source, Source::measured);
    for (const analysis::ExpectationOutcome& outcome : watch.outcomes(analyser.summarise(origin))) {
      EXPECT_NE(outcome.state, analysis::ExpectationOutcome::State::missed)
          << stem << ":" << outcome.line << outcome.observed;
    }
    if (std::ranges::count(block_behaviours, stem) > 0) {
      EXPECT_LT(worst_block_start_error(file, timeline, names), 0.02) << stem;
    }
    ++recordings;
  }
  EXPECT_GE(recordings, 10);
}

}  // namespace
}  // namespace cotenant::testing
