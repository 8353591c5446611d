#include <gmock/gmock.h>

#include "tests/importers/inspecting.hpp"
#include "tests/support/scratch.hpp"

namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;

TEST(InspectLog, DescribesTheChosenPartOfALog) {
  const nlohmann::json found = inspect({"tests/fixtures/logs/azure.csv", "--to", "2s", "--speed-up", "7"});
  EXPECT_EQ(found["kind"], "arrivals");
  EXPECT_EQ(found["arrivals"], 4);
  EXPECT_NEAR(found["rate_per_s"], 12, 1e-6);
  EXPECT_THAT(refusal({"tests/fixtures/logs/azure.csv", "--device", "0"}), HasSubstr("not a profiler trace"));
  EXPECT_THAT(refusal({"tests/fixtures/traces/cuda_gpu_trace.csv", "--unit", "ms"}),
              HasSubstr("for request logs"));
}

TEST(InspectLog, SaysInWordsThatMemoryRanOut) {
  const auto under_cap = [](const std::string& line) {
    return Process({"/bin/sh", "-c", "ulimit -v 100000; " + line, cotenant_program()}).wait();
  };
  if (under_cap(R"("$0" --version)").exit_code != 0) GTEST_SKIP() << "a sanitizer needs more address space";
  const Outcome outcome = under_cap(R"((echo timestamp; yes 1) | "$0" inspect /dev/stdin)");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("out of memory"));
}

TEST(InspectLog, AzuresPublicLog) {
  const std::string log = shared_file("public/azure-llm-code.csv");
  if (!std::filesystem::exists(log)) GTEST_SKIP() << "needs " << log;
  const nlohmann::json found = inspect({log});
  EXPECT_EQ(found["arrivals"], 8819);
  EXPECT_NEAR(found["rate_per_s"], 2.57, 0.005);
}

}  // namespace
}  // namespace cotenant::testing
