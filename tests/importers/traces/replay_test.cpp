#include <gmock/gmock.h>

#include <boost/random/uniform_int_distribution.hpp>

#include "base/random.hpp"
#include "tests/importers/inspecting.hpp"
#include "tests/importers/traces/made_trace.hpp"
#include "workloads/check_replay.hpp"

namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;

// Marks all of the trace as a request, and returns its simulated latency over its traced one.
double replayed_share(MadeTrace trace) {
  const double begin = MadeTrace{}.now;
  trace.range("request", begin);
  ImportedWorkload imported = import_text(trace.json());
  return to_microseconds(workloads::check_replay(imported)) / (trace.now - begin);
}

TEST(Replay, TimeInWhichQueuedWorkIsHeldStaysIdleTime) {
  const std::string file = fault_file("idle-behind-queued-work.json");
  const nlohmann::json found = inspect({file});
  EXPECT_NEAR(found["request"]["traced_latency_us"], 30'000, 100);
  EXPECT_NEAR(found["idle_share"], 0.67, 0.005);
  EXPECT_NEAR(simulated_median_us(file, 1, "time-slicing"), 30'000, 600);
  // Others can use that time.
  EXPECT_LT(simulated_median_us(file, 2, "mps"), 36'000);
}

TEST(Replay, KernelsThatOverlappedAreNotSlowedASecondTime) {
  const std::string file = fault_file("overlapping-streams.json");
  EXPECT_NEAR(inspect({file})["simulated_latency_us"], 10'000, 100);
  EXPECT_NEAR(simulated_median_us(file, 1, "time-slicing"), 10'000, 100);
}

TEST(Replay, WorkFromBeforeTheTraceIsNoPartOfARequest) {
  MadeTrace trace;
  trace.call("cudaLaunchKernel");
  trace.now += 50'000;
  trace.run("kernel", "a", 1000);
  EXPECT_NEAR(to_microseconds(import_text(trace.json()).facts.request.latency), 1000, 10);
}

TEST(Replay, AWaitThatOutlastsTheGpusWorkKeepsItsTime) {
  MadeTrace trace;
  trace.launch("a", 1000);
  trace.call("cudaFree", 5000);
  trace.launch("b", 1000);
  trace.sync();
  EXPECT_NEAR(replayed_share(trace), 1, 0.01);
}

TEST(Replay, AGraphOfTinyKernelsOnManyBranchesKeepsItsPace) {
  MadeTrace trace;
  trace.call("cudaGraphLaunch");
  const double launched = trace.now;
  for (int kernel = 0; kernel < 400; ++kernel) {
    trace.run("kernel", "node", 4, kernel % 3);
    trace.now += 4.5;
  }
  const double ended = std::exchange(trace.now, launched);
  trace.call("cudaStreamSynchronize", ended - launched);
  EXPECT_NEAR(replayed_share(trace), 1, 0.02);
}

TEST(Replay, AnyProgramAloneTakesAsLongAsItsTrace) {
  Random random = random_for(1, "replays");
  const auto draw = [&](int most) { return boost::random::uniform_int_distribution<>(1, most)(random); };
  for (int program = 0; program < 60; ++program) {
    MadeTrace trace;
    const int streams = draw(3);
    const int longest_work = draw(300);
    for (int step = 0; step < 60; ++step) {
      trace.work(draw(longest_work));
      trace.launch("k", draw(300), draw(streams));
      if (draw(4) == 1) trace.wait(draw(streams), draw(streams), program % 2 == 0);
      if (draw(12) == 1) trace.sync();
    }
    trace.sync();
    EXPECT_NEAR(replayed_share(trace), 1, 0.035) << program;
  }
}

TEST(Replay, ATraceThatCannotBeReproducedIsRefused) {
  // Pauses too short to be holds, between kernels that were all queued long before.
  MadeTrace trace;
  trace.call("cudaGraphLaunch");
  const double launched = trace.now;
  for (int kernel = 0; kernel < 100; ++kernel) {
    trace.run("kernel", "node", 5);
    trace.now += 45;
  }
  const double ended = std::exchange(trace.now, launched);
  trace.call("cudaStreamSynchronize", ended - launched);
  const Scratch scratch;
  const std::string file = scratch.write("trace", trace.json());
  EXPECT_THAT(refusal({file}), HasSubstr("cannot be reproduced"));
  const Outcome simulated = simulate_trace(file, 1, "time-slicing");
  EXPECT_EQ(simulated.exit_code, 2);
  EXPECT_THAT(simulated.err, HasSubstr("cannot be reproduced"));
}

}  // namespace
}  // namespace cotenant::testing
