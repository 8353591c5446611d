#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "tests/importers/inspecting.hpp"
#include "tests/importers/traces/made_trace.hpp"

namespace cotenant::testing {
namespace {

using namespace std::string_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(TraceFormats, CellsThatSayNoneAreEmpty) {
  const nlohmann::json found = inspect({fault_file("nsys-none-cells.csv")});
  EXPECT_EQ(found["kernels"], 5);
  EXPECT_EQ(found["kernel_time_us"], 5000);
}

TEST(TraceFormats, OnnxRuntimeKeepsItsGridsSoCopiesUnderMpsContend) {
  const nlohmann::json found = inspect({fault_file("onnxruntime.json")});
  EXPECT_EQ(found["format"], "ONNX Runtime profile");
  EXPECT_EQ(found["requests"], 6);
  EXPECT_NEAR(simulated_median_us(fault_file("onnxruntime.json"), 8, "mps"), 40'000, 1000);
}

TEST(TraceFormats, OnnxRuntimesCopiesAreNotKernelsAndItsNodesGiveTheHostsTime) {
  const std::string file = "tests/fixtures/traces/onnxruntime.json";
  const nlohmann::json found = inspect({file});
  EXPECT_EQ(found["range"], "model_run");
  EXPECT_EQ(found["requests"], 3);
  EXPECT_EQ(found["request"], nlohmann::json({{"kernels", 2},
                                              {"copies", 2},
                                              {"gpu_us", 1420},
                                              {"traced_host_us", 189},
                                              {"traced_latency_us", 1540}}));
  const StepList request = import_file(file).workload.requests.at(0);
  const Kernel& kernel = std::get<Launches>(request.at(2)).kernels.at(0);
  EXPECT_EQ(std::tuple(kernel.blocks, kernel.shape.threads), std::tuple(64, 128));
}

TEST(TraceFormats, JaxWithOnlyItsKernels) {
  const nlohmann::json found = inspect({fault_file("jax.trace.json")});
  EXPECT_EQ(found["kernels"], 5);
  EXPECT_EQ(found["kernel_time_us"], 5000);
}

TEST(TraceFormats, JaxStepsAreRequestsAndItsSummaryTracksAreNotCountedAgain) {
  const std::string file = "tests/fixtures/traces/jax.trace.json";
  const nlohmann::json found = inspect({file});
  EXPECT_EQ(found["range"], "serve");
  EXPECT_EQ(found["device"], 1);
  EXPECT_EQ(found["kernels"], 6);
  EXPECT_EQ(found["request"]["gpu_us"], 1150);
  EXPECT_EQ(found["request"]["traced_latency_us"], 1300);
  const StepList request = import_file(file).workload.requests.at(0);
  EXPECT_EQ(std::get<Copy>(request.at(1)).size, kibibyte * 4);
  const Kernel& kernel = std::get<Launches>(request.at(2)).kernels.at(0);
  EXPECT_EQ(
      std::tuple(kernel.blocks, kernel.shape.threads, kernel.shape.registers, kernel.shape.shared_memory),
      std::tuple(64, 128, 40, kibibyte * 3));
}

TEST(TraceFormats, AProfileWithoutKernelsGetsItsOwnProfilersAdvice) {
  const Scratch scratch;
  EXPECT_THAT(
      refusal({scratch.write("ort", R"([{"cat":"Session","ph":"X","name":"model_run","ts":1,"dur":2}])")}),
      HasSubstr("--enable_cuda_profiling"));
  EXPECT_THAT(refusal({scratch.write("jax", R"({"traceEvents":[{"ph":"M","pid":701,"name":"process_name",
                                                "args":{"name":"/host:CPU"}}]})")}),
              HasSubstr("CUPTI"));
}

TEST(TraceFormats, KernelsOfUnknownSizeFillTheCardAndAreUnchecked) {
  const Scratch scratch;
  const std::string file = scratch.write(
      "trace",
      boost::replace_all_copy(contents_of("tests/fixtures/traces/jax.trace.json"), "kernel_details", "x"));
  EXPECT_THAT(inspect({file})["unchecked"].get<std::string>(), HasSubstr("whose size the trace omits"));
  EXPECT_GT(simulated_median_us(file, 4, "mps"), 4000);
}

TEST(TraceFormats, AmdTracesAreReadWithTheirCallsAndAreUnchecked) {
  MadeTrace trace;
  for (int request = 0; request < 4; ++request) {
    trace.launch("a", 100);
    trace.sync();
  }
  const Scratch scratch;
  EXPECT_TRUE(inspect({scratch.write("nvidia", trace.json())})["unchecked"].is_null());
  std::string text = boost::replace_all_copy(trace.json(), "cudaLaunch", "hipExtModuleLaunch");
  const std::string file = scratch.write("amd", boost::replace_all_copy(text, "cudaDevice", "hipDevice"));
  const nlohmann::json found = inspect({file});
  EXPECT_EQ(found["split"], "sync");
  EXPECT_EQ(found["unchecked"], "was traced on an AMD GPU");
  EXPECT_THAT(run_cotenant({"inspect", file}).out,
              HasSubstr("unchecked, because it was traced on an AMD GPU"));
}

TEST(TraceFormats, TimeInNcclKernelsIsUnchecked) {
  MadeTrace trace;
  trace.launch("gemm", 300);
  trace.launch("ncclDevKernel_AllReduce_Sum_bf16_RING_LL", 100);
  EXPECT_THAT(import_text(trace.json()).workload.unchecked, HasSubstr("25% of its kernel time in NCCL"));
}

TEST(TraceFormats, JsonThatWithStackBrokeIsCalledThat) {
  const Scratch scratch;
  for (const char* name : {R"(torch\cuda\__init__.py(219): f)", R"x(Library("a")(1): <module>)x", "a\x01z"}) {
    MadeTrace trace;
    trace.launch("a", 10);
    trace.add("python_function", name, 1000, 1, "");
    EXPECT_THAT(refusal({scratch.write("trace", trace.json())}), HasSubstr("with_stack=True")) << name;
  }
  MadeTrace trace;
  trace.launch(R"(a\c)", 10);
  EXPECT_THAT(refusal({scratch.write("trace", trace.json())}),
              AllOf(HasSubstr("not valid JSON"), Not(HasSubstr("with_stack"))));
}

TEST(TraceFormats, OtherProfilersFilesAreNamedWhateverTheyAreCalled) {
  const std::map<std::string, std::string> kinds{
      {"NVIDIA Tegra Profiler Report 1.\n", "raw Nsight Systems report"},
      {"NVR\0\x02\0\0\0"s, "Nsight Compute report"},
      {"==PROF== Connected to process 1\n\"ID\",\"Process ID\",\"Process Name\",\"Kernel Name\"\n",
       "Nsight Compute"},
      {"\n\xA1\xF0\x08\x12\x0E/host:metadata", "XPlane"},
      {"\n\x06\x40\x01\x50\x01\x68\x01", "Perfetto"},
      {"\"Start\",\"Duration\",\"Grid X\",\"Grid Y\"\n", "nvprof"},
      {"Time (%),Total Time (ns),Instances,Name\n", "summary"},
      {R"({"rocprofiler-sdk-tool":[]})", "rocprof"},
      {"\"Kind\",\"Agent_Id\",\"Kernel_Name\",\"Start_Timestamp\"\n", "rocprof"},
      {"SQLite format 3\0 CREATE TABLE rocpd_op"s, "rocprof"},
      {R"([{"startEnqMs": 0.1}])", "trtexec"},
      {R"({"schema": "1.0.1", "nodes": [{"name": "[pytorch|profiler|execution_trace|thread]"}]})",
       "execution trace"},
  };
  const Scratch scratch;
  for (const auto& [content, kind] : kinds)
    EXPECT_THAT(refusal({scratch.write("file", content)}), HasSubstr(kind));
}

}  // namespace
}  // namespace cotenant::testing
