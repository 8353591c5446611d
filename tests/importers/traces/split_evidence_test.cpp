#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/random/uniform_int_distribution.hpp>

#include "base/random.hpp"
#include "tests/importers/inspecting.hpp"
#include "tests/importers/traces/made_trace.hpp"

namespace cotenant::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

struct MadeModel {
  int layers = 12;
  int kernels_in_a_layer = 3;
  double pause_before_a_layer = 0;
  bool waits_in_a_layer = false;

  [[nodiscard]] int kernels() const { return layers * kernels_in_a_layer + 2; }

  void run_layers(MadeTrace& trace, int count) const {
    for (int layer = 0; layer < count; ++layer) {
      trace.work(pause_before_a_layer);
      for (int kernel = 0; kernel < kernels_in_a_layer; ++kernel)
        trace.launch(fmt::format("op{}", kernel), 15);
      if (waits_in_a_layer) trace.sync();
    }
  }

  void serve(MadeTrace& trace) const {
    trace.launch("embed", 15);
    run_layers(trace, layers);
    trace.launch("head", 15);
    trace.sync();
  }
};

std::string without_calls(const MadeTrace& trace) {
  return boost::replace_all_copy(trace.json(), "cuda_runtime", "other");
}

auto asks_how_to_split() {
  return ThrowsMessage<InputError>(AllOf(HasSubstr("set the split to"), HasSubstr("range named 'request'")));
}

TEST(SplitEvidence, OnePassIsOneRequest) {
  const nlohmann::json found = inspect({fault_file("one-pass.json")});
  EXPECT_EQ(found["requests"], 1);
  EXPECT_EQ(found["request"]["kernels"], 38);
}

TEST(SplitEvidence, DownloadsAndADriftingSideStreamDoNotCutAStep) {
  const nlohmann::json found = inspect({fault_file("steps-with-downloads.csv")});
  EXPECT_EQ(found["requests"], 6);
  EXPECT_EQ(found["request"]["kernels"], 122);
  EXPECT_NEAR(found["request"]["traced_latency_us"], 12'800, 50);
}

TEST(SplitEvidence, AStrayKernelIsNoRequest) {
  const nlohmann::json found = inspect({fault_file("stray-kernel.csv")});
  EXPECT_EQ(found["requests"], 1);
  EXPECT_EQ(found["request"]["kernels"], 20);
  EXPECT_NEAR(found["request"]["traced_latency_us"], 10'000, 50);
}

TEST(SplitEvidence, StraysAreLeftOutAtBothEndsWhereTheHostWaitsForThemToo) {
  MadeTrace trace;
  trace.launch("fill", 4);
  trace.sync();
  trace.work(500'000);
  for (int kernel = 0; kernel < 20; ++kernel) trace.launch(fmt::format("op{}", kernel), 500);
  trace.sync();
  trace.work(500'000);
  trace.launch("check", 4);
  const ImportedWorkload imported = import_text(trace.json());
  EXPECT_EQ(imported.facts.request.kernels, 20);
  EXPECT_NEAR(to_microseconds(imported.facts.request.latency), 10'000, 50);
}

TEST(SplitEvidence, AnyModelIsReadAsWholePassesOrOnePassIsRefused) {
  Random random = random_for(1, "models");
  const auto draw = [&](int least, int most) {
    return boost::random::uniform_int_distribution<>(least, most)(random);
  };
  for (int round = 0; round < 200; ++round) {
    const MadeModel model{draw(2, 24), draw(2, 8), 400.0 * draw(0, 1), draw(0, 1) == 1};
    const int passes = draw(0, 1) == 0 ? 1 : draw(2, 6);
    MadeTrace trace;
    for (int pass = 0; pass < passes; ++pass) {
      trace.work(draw(600, 900));
      model.serve(trace);
    }
    for (const std::string& text : {trace.json(), without_calls(trace)}) {
      SCOPED_TRACE(fmt::format("round {}, {} passes", round, passes));
      try {
        const ImportedWorkload imported = import_text(text);
        EXPECT_EQ(imported.facts.request.kernels, model.kernels());
        EXPECT_EQ(imported.requests_found, passes);
      } catch (const InputError& error) {
        EXPECT_EQ(passes, 1) << error.what();
      }
    }
  }
}

TEST(SplitEvidence, LayersAloneAreRefusedUnlessTheUserSaysWhatTheyAre) {
  MadeTrace trace;
  MadeModel{}.run_layers(trace, 12);
  EXPECT_THAT([&] { import_text(trace.json()); }, asks_how_to_split());
  EXPECT_EQ(import_text(trace.json(), {.split = TraceSource::Split::sync}).requests_found, 12);
  EXPECT_EQ(import_text(trace.json(), {.solo_latency = 45us}).requests_found, 12);
  EXPECT_EQ(import_text(trace.json(), {.solo_latency = 540us}).requests_found, 1);
}

TEST(SplitEvidence, APassAndAPartOfTheNextIsRefused) {
  MadeTrace trace;
  for (int kernel = 0; kernel < 70; ++kernel) trace.launch(fmt::format("op{}", kernel % 50), 15);
  EXPECT_THAT([&] { import_text(trace.json()); }, asks_how_to_split());
}

TEST(SplitEvidence, ARealTraceCutAnywhereGivesWholeRequestsOrIsRefused) {
  InputFile file("tests/fixtures/h100/pytorch/bert_b16.cuda-only.json.gz");
  Trace trace = read_trace(file);
  std::deque<Operation> all = trace.operations;
  std::erase_if(all, [](const Operation& each) { return each.kind != Operation::Kind::kernel; });
  std::ranges::sort(all, {}, &Operation::correlation);
  constexpr int pass = 154;
  for (const bool with_calls : {true, false}) {
    if (!with_calls) trace.calls.clear();
    for (int first = 0; first < pass; first += 22) {
      for (const int kernels : {pass + 40, pass + 100, 2 * pass + 10, 3 * pass}) {
        SCOPED_TRACE(fmt::format("{} kernels from {}, calls: {}", kernels, first, with_calls));
        trace.operations.assign(all.begin() + first, all.begin() + first + kernels);
        try {
          EXPECT_EQ(build_workload(trace, {}).facts.request.kernels, pass);
        } catch (const InputError& error) {
          EXPECT_LT(kernels, 3 * pass) << error.what();
        }
      }
    }
  }
}

TEST(SplitEvidence, AShortPauseOfABusyGpuIsAWait) {
  MadeTrace trace;
  for (int request = 0; request < 4; ++request) {
    trace.work(30);
    for (const char* name : {"a", "b", "c"}) trace.launch(name, 1000);
    trace.sync();
  }
  EXPECT_EQ(import_text(without_calls(trace)).requests_found, 4);
}

TEST(SplitEvidence, TheEndOfARequestBeforeAWholeOneIsLeftOut) {
  MadeTrace trace;
  for (int kernel = 20; kernel < 100; ++kernel) {
    trace.launch(fmt::format("op{}", kernel % 50), 15);
    if (kernel % 50 == 49) trace.sync();
  }
  const ImportedWorkload imported = import_text(trace.json());
  EXPECT_EQ(std::tuple(imported.requests_found, imported.facts.request.kernels), std::tuple(1, 50));
}

TEST(SplitEvidence, ManyUnlikePhasesAreOneRequest) {
  MadeTrace trace;
  for (int phase = 0; phase < 10; ++phase) {
    trace.launch(fmt::format("phase{}", phase), 100);
    trace.sync();
  }
  EXPECT_EQ(import_text(trace.json()).facts.request.kernels, 10);
}

TEST(SplitEvidence, TokensAreNotRequestsWhenTheSoloLatencyIsThatOfAnAnswer) {
  MadeTrace trace;
  for (int token = 0; token < 40; ++token) MadeModel{}.serve(trace);
  EXPECT_EQ(import_text(trace.json(), {.solo_latency = 600us}).requests_found, 40);
  EXPECT_THAT([&] { import_text(trace.json(), {.solo_latency = 6ms}); }, asks_how_to_split());
}

TEST(SplitEvidence, AnUndividedTraceFarLongerThanTheSoloLatencyIsRefused) {
  MadeTrace trace;
  for (int request = 0; request < 20; ++request) trace.launch("gemm", 1000);
  EXPECT_THAT([&] { import_text(trace.json(), {.solo_latency = 1ms}); }, asks_how_to_split());
}

}  // namespace
}  // namespace cotenant::testing
