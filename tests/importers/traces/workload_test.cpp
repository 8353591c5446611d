#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/random/uniform_int_distribution.hpp>

#include "base/overloaded.hpp"
#include "base/random.hpp"
#include "tests/importers/traces/made_trace.hpp"

namespace cotenant::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::SizeIs;
using ::testing::ThrowsMessage;
using Method = SplitResult::Method;

// A kernel is NAME@STREAM(HOST TIME,GPU TIME), in µs.
std::string spelt(const StepList& request) {
  std::string text;
  const auto us = [](Duration time) { return to_microseconds(time); };
  const Overloaded spell{
      [&](const Launches& launches) {
        for (const Kernel& kernel : launches.kernels) {
          text += fmt::format("{}@{}({},{}) ", kernel.name, launches.stream, us(*kernel.host_time),
                              us(kernel.time));
        }
      },
      [&](const Cpu& cpu) { text += fmt::format("cpu({}) ", us(cpu.time)); },
      [&](const Copy& copy) { text += fmt::format("copy({}B,{}) ", copy.size.count, us(*copy.time)); },
      [&](const Sync& sync) { text += sync.event ? fmt::format("sync{} ", *sync.event) : "sync "; },
      [&](const RecordEvent& record) { text += fmt::format("record{}@{} ", record.event, record.stream); },
      [&](const WaitEvent& wait) { text += fmt::format("wait{}@{} ", wait.event, wait.stream); },
      [&](const auto&) { text += "? "; }};
  for (const Step& step : request) std::visit(spell, step);
  text.pop_back();
  return text;
}

std::vector<std::string> spelt(const ImportedWorkload& imported) {
  std::vector<std::string> requests(imported.workload.requests.size());
  std::ranges::transform(imported.workload.requests, requests.begin(),
                         [](const StepList& request) { return spelt(request); });
  return requests;
}

ImportedWorkload as_one(const MadeTrace& trace) {
  return import_text(trace.json(), {.split = TraceSource::Split::none});
}

void serve(MadeTrace& trace, double preparation = 20) {
  trace.work(preparation);
  trace.launch("a", 100);
  trace.launch("b", 200);
  trace.sync();
}

TEST(TraceSteps, KeepHostTimeButNotTheTimeBlocked) {
  MadeTrace trace;
  const double begin = trace.now;
  trace.work(20);
  trace.launch("a", 1000);
  trace.call("cudaMemsetAsync");
  trace.run("gpu_memset", "Memset (Device)", 2);
  trace.work(30);
  trace.sync();
  trace.work(40);
  trace.launch("b", 500);
  trace.sync();
  trace.work(60);
  trace.range("ProfilerStep#1", begin);
  const ImportedWorkload imported = import_text(trace.json());
  EXPECT_THAT(spelt(imported),
              ElementsAre("a@0(25,1000) [memset]@0(5,2) cpu(30) sync b@0(45,500) sync cpu(60)"));
  const Kernel& kernel = std::get<Launches>(imported.workload.requests[0][0]).kernels[0];
  EXPECT_EQ(kernel.timed, Kernel::Timed::whole_kernel);
  EXPECT_EQ(
      std::tuple(kernel.blocks, kernel.shape.threads, kernel.shape.registers, kernel.shape.shared_memory),
      std::tuple(24, 64, 40, kibibyte));
}

TEST(TraceSteps, OldCategoryNamesReadTheSame) {
  MadeTrace trace;
  const double begin = trace.now;
  serve(trace);
  trace.range("ProfilerStep#1", begin);
  std::string old = trace.json();
  boost::replace_all(old, R"("kernel")", R"("Kernel")");
  boost::replace_all(old, "cuda_runtime", "Runtime");
  boost::replace_all(old, "user_annotation", "Operator");
  boost::replace_all(old, R"("tid":1)", R"("tid":"stream 7")");
  EXPECT_THAT(spelt(import_text(old)), ElementsAre("a@0(25,100) b@0(5,200)"));
}

TEST(TraceSteps, ABlockingCopyIsACopyAndASync) {
  MadeTrace trace;
  trace.launch("a", 1000);
  const double called = trace.now;
  trace.call("cudaMemcpyAsync", 1055);
  trace.now = called;
  trace.run("gpu_memcpy", "Memcpy DtoH (Device -> Pageable)", 50, 7, 4096);
  trace.now = called + 1055;
  trace.launch("b", 10);
  EXPECT_THAT(spelt(as_one(trace)), ElementsAre("a@0(5,1000) copy(4096B,50) sync b@0(5,10)"));
}

TEST(TraceSteps, OnlyTheFirstKernelOfAGraphCostsHostTime) {
  MadeTrace trace;
  trace.call("cudaGraphLaunch", 1500);
  for (const char* name : {"a", "b", "c"}) trace.run("kernel", name, 10);
  EXPECT_THAT(spelt(as_one(trace)), ElementsAre("a@0(1500,10) b@0(0,10) c@0(0,10)"));
}

TEST(TraceSteps, AFullLaunchQueueIsNotHostTime) {
  MadeTrace trace;
  for (int launch = 0; launch < 2000; ++launch) {
    trace.call("cudaLaunchKernel", launch < 1100 ? 5 : 100);
    trace.run("kernel", "a", 100);
  }
  EXPECT_EQ(as_one(trace).facts.request.host, 2000 * 5us);
}

TEST(TraceSteps, APollingLoopIsASync) {
  MadeTrace trace;
  trace.launch("a", 1000);
  while (trace.backlog() > 0) trace.call("cudaStreamQuery", 10);
  trace.launch("b", 10);
  EXPECT_THAT(spelt(as_one(trace)), ElementsAre("a@0(5,1000) sync b@0(5,10)"));
}

TEST(TraceSteps, ThreadsMergeInTimeOrderAndASideThreadsWaitDoesNotBlock) {
  MadeTrace trace;
  trace.launch("forward", 10);
  const double fork = trace.now;
  trace.call("cudaEventSynchronize", 150, 3);
  trace.now = fork + 200;
  trace.launch("optimiser", 10);
  trace.now = fork + 100;
  trace.call("cudaLaunchKernel", 5, 2);
  trace.add("kernel", "backward", trace.now, 10, R"("device":0,"process":100,"stream":7,"correlation":4)");
  EXPECT_THAT(spelt(as_one(trace)), ElementsAre("forward@0(5,10) backward@0(105,10) optimiser@0(100,10)"));
}

TEST(TraceSteps, StreamsKeepTheirOrderWhetherOrNotTheWaitsAreKnown) {
  for (const bool known : {true, false}) {
    MadeTrace trace;
    trace.launch("a", 1000);
    trace.wait(20, 7, known);
    trace.launch("b", 500, 20);
    trace.launch("beside", 100);
    const ImportedWorkload imported = as_one(trace);
    EXPECT_THAT(spelt(imported), ElementsAre("a@0(5,1000) record0@0 wait0@1 b@1(15,500) beside@0(5,100)"));
    EXPECT_EQ(imported.workload.events, 1);
    EXPECT_FALSE(imported.workload.streams.at(1).blocking);
  }
}

TEST(TraceSteps, AnEventSyncWaitsOnlyForWhatHadEnded) {
  MadeTrace trace;
  trace.launch("a", 100);
  trace.launch("b", 1000);
  trace.call("cudaEventSynchronize", 100);
  trace.launch("c", 10);
  EXPECT_THAT(spelt(as_one(trace)), ElementsAre("a@0(5,100) record0@0 b@0(5,1000) sync0 c@0(5,10)"));
}

TEST(TraceSplit, AStartUpStallDoesNotDistortARequest) {
  MadeTrace trace;
  for (int step = 0; step < 4; ++step) {
    const double begin = trace.now;
    serve(trace, step == 0 ? 30'000 : 20);
    trace.range(fmt::format("ProfilerStep#{}", step), begin);
  }
  EXPECT_THAT(spelt(import_text(trace.json())), AllOf(SizeIs(4), Each("a@0(25,100) b@0(5,200)")));
}

TEST(TraceSplit, ARequestWithSeveralSyncsIsFoundWhereverTheTraceStarts) {
  for (int missing = 0; missing < 3; ++missing) {
    MadeTrace trace;
    for (int phase = missing; phase < 15; ++phase) {
      trace.work(phase % 3 == 0 ? 300 : 10);
      trace.launch(phase % 3 == 0 ? "encode" : "decode", 1000);
      trace.sync();
    }
    EXPECT_THAT(spelt(import_text(trace.json())),
                AllOf(SizeIs(missing == 0 ? 5 : 4),
                      Each("encode@0(305,1000) sync decode@0(15,1000) sync decode@0(15,1000)")));
  }
}

TEST(TraceSplit, WarmUpAndACutOffRequestAreDropped) {
  MadeTrace trace;
  for (int kernel = 0; kernel < 9; ++kernel) trace.launch("tuning", 50);
  trace.sync();
  for (int request = 0; request < 5; ++request) serve(trace);
  trace.launch("a", 100);
  const ImportedWorkload imported = import_text(trace.json());
  EXPECT_THAT(spelt(imported), AllOf(SizeIs(5), Each("a@0(25,100) b@0(5,200)")));
  EXPECT_EQ(imported.requests_dropped, 2);
}

TEST(TraceSplit, TheLayersOfOneRequestAreNotRequests) {
  MadeTrace trace;
  trace.launch("embed", 10);
  for (int layer = 0; layer < 24; ++layer) {
    const double begin = trace.now;
    trace.launch("attention", 10);
    trace.launch("feed_forward", 10);
    trace.range(fmt::format("layer {}", layer), begin);
  }
  trace.sync();
  const ImportedWorkload imported = import_text(trace.json());
  EXPECT_EQ(imported.facts.request.kernels, 49);
  EXPECT_THAT(imported.warnings, Contains(HasSubstr("taken as one")));
}

TEST(TraceSplit, IdleTimeBetweenRequestsIsWorkOnlyAsFarAsTheSoloLatencySays) {
  MadeTrace trace;
  for (int request = 0; request < 4; ++request) serve(trace, 50'000);
  const ImportedWorkload idle = import_text(trace.json());
  EXPECT_THAT(spelt(idle), Each("a@0(5,100) b@0(5,200)"));
  EXPECT_THAT(idle.warnings, Contains(HasSubstr("idle time")));
  EXPECT_THAT(spelt(import_text(trace.json(), {.solo_latency = 2305us})), Each("a@0(2000,100) b@0(5,200)"));
}

TEST(TraceSplit, ByANamedRangeOrOneThatHoldsAllTheWork) {
  MadeTrace trace;
  for (int request = 0; request < 3; ++request) {
    trace.work(9000);
    const double begin = trace.now;
    trace.launch("a", 100);
    trace.range("first half", begin);
    trace.launch("b", 100);
    trace.range(fmt::format("infer_{}", request), begin);
  }
  EXPECT_EQ(import_text(trace.json()).range, "infer");
  EXPECT_THAT(spelt(import_text(trace.json(), {.range = "first half"})),
              AllOf(SizeIs(3), Each("a@0(5,100)")));
  EXPECT_THAT([&] { import_text(trace.json(), {.range = "serve"}); },
              ThrowsMessage<InputError>(HasSubstr("'infer'")));
}

TEST(TraceSplit, ALongTraceIsSampledWithItsMix) {
  MadeTrace trace;
  for (int request = 0; request < 1200; ++request) {
    const double begin = trace.now;
    trace.launch("a", request % 4 == 0 ? 900 : 100);
    trace.sync();
    trace.range("request", begin);
  }
  const ImportedWorkload imported = import_text(trace.json());
  const std::vector<std::string> requests = spelt(imported);
  EXPECT_EQ(imported.requests_found, 1200);
  EXPECT_THAT(requests, SizeIs(300));
  EXPECT_NEAR(static_cast<double>(std::ranges::count(requests, "a@0(5,900)")), 75, 25);
}

TEST(Recording, TheBusiestProcessIsTakenAlthoughCorrelationsCollide) {
  MadeTrace other;
  other.process = 200;
  other.launch("other", 10);
  MadeTrace trace;
  for (int request = 0; request < 2; ++request) {
    const double begin = trace.now;
    serve(trace);
    trace.range("request", begin);
  }
  const std::string first = other.json(R"("cotenant_recording":{"version":1,"peak_memory_bytes":4096},)");
  const std::string second = trace.json();
  std::string both = first.substr(0, first.size() - 2) + "," + second.substr(second.find('[') + 1);
  const ImportedWorkload imported = import_text(both);
  EXPECT_THAT(spelt(imported), AllOf(SizeIs(2), Each("a@0(25,100) b@0(5,200)")));
  EXPECT_EQ(imported.workload.peak_memory, kibibyte * 4);
  EXPECT_THAT(imported.warnings, Contains(HasSubstr("2 processes")));
  boost::replace_first(both, R"("version":1)", R"("version":2)");
  EXPECT_THAT([&] { import_text(both); }, ThrowsMessage<InputError>(HasSubstr("version 2")));
}

TEST(TraceSteps, AnyProgramKeepsItsKernelsAndRecordsEachEventBeforeItsUse) {
  Random random = random_for(1, "programs");
  const auto draw = [&](int most) { return boost::random::uniform_int_distribution<>(1, most)(random); };
  for (int program = 0; program < 100; ++program) {
    MadeTrace trace;
    Duration expected{};
    for (int step = 0; step < 30; ++step) {
      const int time = draw(300);
      expected += time * 1us;
      trace.launch("k", time, draw(3));
      if (draw(3) == 1) trace.wait(draw(4), draw(4), program % 2 == 0);
      if (draw(8) == 1) trace.sync();
      if (draw(8) == 1) trace.call("cudaStreamSynchronize", draw(200));
    }
    const Workload workload = as_one(trace).workload;
    Duration found{};
    std::vector<bool> recorded(workload.events);
    const Overloaded check{[&](const Launches& launches) {
                             for (const Kernel& kernel : launches.kernels) found += kernel.time;
                           },
                           [&](const RecordEvent& record) { recorded.at(record.event) = true; },
                           [&](const WaitEvent& wait) { EXPECT_TRUE(recorded.at(wait.event)); },
                           [&](const Sync& sync) { EXPECT_TRUE(!sync.event || recorded.at(*sync.event)); },
                           [](const auto&) {}};
    for (const Step& step : workload.requests.at(0)) std::visit(check, step);
    EXPECT_EQ(found, expected);
  }
}

TEST(H100Traces, GiveTheSameFourRequestsWithOrWithoutCpuActivitiesOrCalls) {
  const std::map<std::string, int> kernels{
      {"bert_b16", 154}, {"resnet50_b1", 280}, {"resnet50_b64", 282}, {"train_resnet50_b32", 534}};
  for (const auto& [model, count] : kernels) {
    SCOPED_TRACE(model);
    const std::string stem = "tests/fixtures/h100/pytorch/" + model;
    InputFile file(stem + ".cuda-only.json.gz");
    Trace trace = read_trace(file);
    const ImportedWorkload by_sync = build_workload(trace, {});
    trace.calls.clear();
    const ImportedWorkload by_cycle = build_workload(trace, {});
    const ImportedWorkload by_step = import_file(stem + ".json.gz");
    EXPECT_EQ(std::tuple(by_step.split_by, by_sync.split_by, by_cycle.split_by),
              std::tuple(Method::step, Method::sync, Method::kernel_cycle));
    for (const ImportedWorkload* imported : {&by_step, &by_sync, &by_cycle}) {
      EXPECT_EQ(imported->workload.requests.size(), 4);
      EXPECT_EQ(imported->facts.request.kernels, count);
      EXPECT_NEAR(ratio(imported->facts.request.gpu, by_step.facts.request.gpu), 1, 0.02);
      EXPECT_EQ(imported->workload.traced_on, "NVIDIA H100 80GB HBM3");
    }
    // Host time behind queued kernels does not show on the GPU's side, but the latency does.
    EXPECT_NEAR(ratio(by_cycle.facts.request.latency, by_sync.facts.request.latency), 1, 0.1);
  }
}

TEST(NsysCsv, GivesCopiesKernelsAndGapsFromTheGpusSide) {
  const ImportedWorkload imported = import_file("tests/fixtures/traces/cuda_gpu_trace.csv");
  EXPECT_THAT(
      spelt(imported),
      AllOf(SizeIs(3), Each("cpu(5) copy(602000B,52) void conv<float, 3>(const float *, float *)@0(80,300) "
                            "[memset]@0(5,1.2) softmax@0(5,120) cpu(5) copy(4000B,2.4)")));
  EXPECT_EQ(imported.workload.traced_on, "NVIDIA L4");
  const Kernel& kernel = std::get<Launches>(imported.workload.requests[0].at(2)).kernels[0];
  EXPECT_EQ(std::tuple(kernel.blocks, kernel.shape.threads, kernel.shape.shared_memory),
            std::tuple(224, 256, Bytes{48'500}));
}

}  // namespace
}  // namespace cotenant::testing
