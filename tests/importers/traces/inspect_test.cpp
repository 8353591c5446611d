#include <gmock/gmock.h>
#include <sqlite3.h>
#include <zlib.h>

#include <nlohmann/json.hpp>

#include "tests/importers/inspecting.hpp"
#include "tests/importers/traces/made_trace.hpp"
#include "tests/support/process.hpp"

namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* resnet = "tests/fixtures/h100/pytorch/resnet50_b64.json.gz";

std::string database(const Scratch& scratch, const std::string& name, const char* statements) {
  sqlite3* connection = nullptr;
  sqlite3_open(scratch.path(name).c_str(), &connection);
  EXPECT_EQ(sqlite3_exec(connection, statements, nullptr, nullptr, nullptr), SQLITE_OK);
  sqlite3_close(connection);
  return scratch.path(name);
}

TEST(Inspect, SaysWhatBoundsAWorkloadOnlyWhenItCanTell) {
  EXPECT_EQ(inspect({resnet})["bound_by"], "unclear");
  const nlohmann::json found = inspect({resnet, "--solo-latency", "5267us"});
  EXPECT_EQ(found["kind"], "workload");
  EXPECT_EQ(found["kernels"], 1128);
  EXPECT_EQ(found["streams"], 1);
  EXPECT_EQ(found["requests"], 4);
  EXPECT_EQ(found["bound_by"], "gpu");
  EXPECT_NEAR(found["idle_share"], 0.09, 0.01);
  const std::string text = run_cotenant({"inspect", "tests/fixtures/h100/pytorch/resnet50_b1.json.gz"}).out;
  EXPECT_THAT(text, HasSubstr("Bound by the host"));
  EXPECT_THAT(text, HasSubstr("Profilers stretch host gaps"));
}

TEST(Inspect, AKernelsNameCannotDriveTheTerminal) {
  MadeTrace trace;
  trace.launch("a\\u001b[2Jb", 10);
  const Scratch scratch;
  const Outcome outcome = run_cotenant({"inspect", scratch.write("trace.json", trace.json())});
  EXPECT_THAT(outcome.out, HasSubstr("[2Jb"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("\x1b")));
}

TEST(Inspect, AFilesNameCannotDriveTheTerminal) {
  EXPECT_THAT(refusal({"absent\x1b[2J"}), HasSubstr(R"(absent\x1b[2J: cannot be opened)"));
}

TEST(Inspect, WarnsOfHostEventsWithoutTimes) {
  MadeTrace trace;
  trace.launch("a", 10);
  trace.add("user_annotation", "request", 1000, -1, "");
  EXPECT_THAT(import_text(trace.json(), {.split = TraceSource::Split::none}).warnings,
              ::testing::ElementsAre(HasSubstr("1 host event without a valid ts and dur")));
}

TEST(Inspect, ReadsAnNsysExportWithRangesPrioritiesAndMemory) {
  const Scratch scratch;
  const std::string file = database(scratch, "50% of #1?.sqlite", R"(
    CREATE TABLE StringIds(id, value);
    INSERT INTO StringIds VALUES (1, 'gemm'), (2, 'cudaLaunchKernel_v7000'), (3, 'infer');
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, globalPid, streamId, correlationId, demangledName, gridX, gridY, gridZ);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (20000, 70000, 0, 9 << 24, 13, 1, 1, 8, 2, 1),
      (120000, 170000, 0, 9 << 24, 13, 2, 1, 8, 2, 1), (0, 1000, 1, 9 << 24, 14, 3, 1, 1, 1, 1);
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId);
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (10000, 17000, (9 << 24) + 9, 1, 2), (110000, 117000, (9 << 24) + 9, 2, 2);
    CREATE TABLE NVTX_EVENTS(start, end, globalTid, text, textId);
    INSERT INTO NVTX_EVENTS VALUES (0, 20000, (9 << 24) + 9, 'infer', NULL), (100000, 120000, (9 << 24) + 9, NULL, 3),
      (5, NULL, 0, 'a mark', NULL);
    CREATE TABLE TARGET_INFO_GPU(id, name);
    INSERT INTO TARGET_INFO_GPU VALUES (0, 'NVIDIA L4');
    CREATE TABLE TARGET_INFO_CUDA_STREAM(processId, streamId, priority);
    INSERT INTO TARGET_INFO_CUDA_STREAM VALUES (9, 13, -2);
    CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS(start, deviceId, bytes, memKind, memoryOperationType);
    INSERT INTO CUDA_GPU_MEMORY_USAGE_EVENTS VALUES (1, 0, 700, 2, 0), (2, 0, 700, 2, 1), (3, 0, 500, 2, 0), (4, 0, 900, 1, 0);)");
  const nlohmann::json found = inspect({file});
  EXPECT_EQ(found["kernels"], 3);
  EXPECT_EQ(found["streams"], 2);
  EXPECT_EQ(found["range"], "infer");
  EXPECT_EQ(found["peak_memory_bytes"], 700);
  EXPECT_THAT(found["warnings"].dump(), HasSubstr("using the busiest, 0"));
  const Workload workload = import_file(file).workload;
  ASSERT_EQ(workload.requests.size(), 2);
  const auto& launches = std::get<Launches>(workload.requests[1][0]);
  EXPECT_EQ(workload.streams.at(launches.stream).priority, -2);
  EXPECT_EQ(launches.kernels[0].host_time, 17us);
  EXPECT_EQ(launches.kernels[0].blocks, 16);
  EXPECT_EQ(workload.traced_on, "NVIDIA L4");
  EXPECT_THAT(refusal({file, "--device", "5"}), HasSubstr("are 0, 1"));
  EXPECT_THAT(refusal({scratch.write("cut", contents_of(file).substr(0, 9000))}), HasSubstr("truncated"));
}

TEST(Inspect, RefusesForeignFilesWithTheCause) {
  const Scratch scratch;
  const auto refusal_of = [&](std::string_view name, std::string_view text) {
    return refusal({scratch.write(name, text)});
  };
  EXPECT_THAT(refusal_of("it's.nsys-rep", "x"),
              HasSubstr("nsys export --type sqlite --output '" + scratch.path("it'\\''s.sqlite'")));
  EXPECT_THAT(refusal_of("cut.gz", contents_of(resnet).substr(0, 50'000)), HasSubstr("truncated"));
  EXPECT_THAT(refusal_of("other.json", "{\n\"a\": 1\n}"), HasSubstr("no traceEvents"));
  EXPECT_THAT(refusal_of("book.xlsx", "PK\x03\x04"), HasSubstr("save the sheet as CSV"));
  EXPECT_THAT(refusal_of("program", std::string(100, '\0')), HasSubstr("binary file"));
  EXPECT_THAT(refusal_of("nothing", ""), HasSubstr("is empty"));
  EXPECT_THAT(refusal({scratch.path("absent")}), HasSubstr("No such file"));
  EXPECT_THAT(refusal({scratch.path()}), HasSubstr("Is a directory"));
  EXPECT_THAT(refusal({database(scratch, "other.db", "CREATE TABLE t(a)")}),
              HasSubstr("not an Nsight Systems export"));
}

TEST(Inspect, ATraceCutAnywhereIsCalledTruncated) {
  MadeTrace trace;
  trace.launch("a\\u00e9", 10.5);
  trace.sync();
  const std::string whole = trace.json(R"("flag":true,)");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    EXPECT_THAT([&] { import_text(whole.substr(0, size)); },
                ::testing::ThrowsMessage<InputError>(HasSubstr("truncated")))
        << whole.substr(0, size);
  }
}

TEST(Inspect, RefusesInputPastItsLimits) {
  const Scratch scratch;
  const std::string start = R"({"traceEvents":[)";
  EXPECT_THAT(refusal({scratch.write("deep", start + std::string(100'000, '['))}),
              HasSubstr("nested deeper"));
  const std::string long_text(40 << 20, ' ');
  EXPECT_THAT(refusal({scratch.write("event", start + "\"" + long_text)}),
              HasSubstr("longer than the limit"));
  EXPECT_THAT(refusal({scratch.write("row", "timestamp\n" + long_text)}), HasSubstr("longer than the limit"));

  gzFile packed = gzopen(scratch.path("packed").c_str(), "wb");
  gzputs(packed, (start + long_text).c_str());
  gzclose(packed);
  EXPECT_THAT(refusal({scratch.path("packed")}), HasSubstr("250 times"));

  std::filesystem::resize_file(scratch.write("sparse", start), std::uintmax_t{17} << 30);
  EXPECT_THAT(refusal({scratch.path("sparse")}), HasSubstr("larger than the limit"));
}

class PublicFile : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(shared_file("public"))) GTEST_SKIP() << "needs " << shared_file("public");
  }
  static std::string path(const std::string& name) { return shared_file("public/" + name); }
};

TEST_F(PublicFile, AlexNet) {
  const nlohmann::json found = inspect({path("alexnet.pt.trace.json.gz")});
  EXPECT_EQ(found["kernels"], 79);
  EXPECT_EQ(found["streams"], 2);
  EXPECT_EQ(found["request"]["kernels"], 39);
}

TEST_F(PublicFile, TimesAreMicrosecondsWhateverTheDisplayUnit) {
  const nlohmann::json found = inspect({path("v100-nanoseconds.pt.trace.json.gz")});
  EXPECT_EQ(found["kernels"], 4350);
  EXPECT_EQ(found["streams"], 1);
  EXPECT_NEAR(found["kernel_time_us"], 468'154, 1);
  EXPECT_EQ(found["bound_by"], "gpu");
}

TEST_F(PublicFile, CpuOnly) {
  EXPECT_THAT(refusal({path("cpu-only.pt.trace.json.gz")}), HasSubstr("Profile CUDA activity"));
}

TEST_F(PublicFile, TwoGpus) {
  const nlohmann::json found = inspect({path("h100-two-gpus.nsys.sqlite"), "--device", "0"});
  EXPECT_EQ(found["kernels"], 2 * 1721);
  EXPECT_EQ(found["device"], 0);
  EXPECT_THAT(found["unchecked"].dump(), HasSubstr("from the middle of its work"));
  EXPECT_EQ(found["devices"][0]["kernels"], 1721);
  EXPECT_NEAR(found["devices"][0]["kernel_time_us"], 22'385, 1);
  EXPECT_NEAR(found["devices"][1]["kernel_time_us"], 22'444, 1);
}

}  // namespace
}  // namespace cotenant::testing
