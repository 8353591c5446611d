#include "importers/logs/request_log.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/random/uniform_int_distribution.hpp>

#include "base/random.hpp"
#include "importers/import_files.hpp"
#include "scenario/read_scenario.hpp"
#include "tests/importers/logs/reading_logs.hpp"
#include "tests/support/scratch.hpp"

namespace cotenant::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

// To the microsecond, which is what a JSON number keeps of an epoch time.
std::vector<std::int64_t> microseconds_in(const std::vector<Duration>& offsets) {
  std::vector<std::int64_t> counts(offsets.size());
  std::ranges::transform(offsets, counts.begin(), [](Duration offset) { return (offset + 500ns) / 1us; });
  return counts;
}

TEST(RequestLog, TheKnownFormatsGiveTheSameArrivals) {
  for (const char* name : {"azure.csv", "burstgpt.csv", "mooncake.jsonl", "epoch.tsv"}) {
    InputFile file(std::string("tests/fixtures/logs/") + name);
    EXPECT_THAT(read_request_log(file, {}).offsets, ElementsAre(0ms, 250ms, 1500ms, 1750ms, 12'125ms, 61s))
        << name;
  }
}

TEST(RequestLog, EverySpellingGivesTheCleanResult) {
  for (const char* text : {
           "timestamp\n1.5\n0\n",
           "\xEF\xBB\xBFTimestamp\r\n0\r\n\r\n1.5",
           "timestamp\r0\r1.5\r",
           "sep=;\nRequests, March\n\nid;Time Stamp;\n1;0;\n;;\n2;1,5;\nTotal;1,5;\n",
           "timestamp\n0\n1,5\n",
           "a;timestamp\nx;0\nx;1,500\n",
           "note,timestamp\n\"two\nlines, \"\"quoted\"\"\", 0 \n#7 is a 5\" disk,\"1.5\"\n",
           "# exported\ntimestamp,a\n0,x\n# more\ntimestamp,a\n1.5,x\n",
           "timestamp_ms\n0\n\"1,500.0\"\n",
           "timestamp_millisecond\n0\n1500\n",
           "a|Timestamp (µs)\nx|0\nx|1 500 000\n",
           "timestamp\n1700000000.25\n1700000001.75\n",
           "timestamp\n1700000000250000\n1700000001750000\n",
           "timestamp\n1700000000250000001\n1700000001750000001\n",
           "timestamp\n2023-12-31T23:59:59Z\n2024-01-01T01:00:00.5+01:00\n",
           "timestamp\n2023-10-29 02:59:59 +0200 CEST\n2023-10-29 02:00:00.5 +0100 CET\n",
           "timestamp\n12/31/2023 11:59:59 PM\n1/1/2024 12:00:00.5 AM\n",
           "timestamp\n12/03/2024 23:59:59\n13/03/2024 00:00:00.5\n",
           "timestamp\n01/02/2024 10:00:00\n01/02/2024 10:00:01.5\n",
           "a;timestamp\nx;01.02.24 23:59:59,0\nx;02.02.24 00:00:00,5\n",
           "timestamp\n[16/Nov/2023:18:17:03 +0000]\n[16/Nov/2023:18:17:04.5 +0000]\n",
           "timestamp\nThu, 16 Nov 2023 18:17:03 GMT\nNovember 16, 2023 18:17:04.5 GMT\n",
           "timestamp\n18:17:03\n18:17:04.5\n",
           ("{\"a\":{\"timestamp\":9},\"@timestamp\":\"2023-11-16T18:17:03Z\"}\r\n\r\n"
            "{\"@timestamp\":\"2023-11-16T18:17:04.5Z\"}"),
           "[\n {\"timestamp\": 1700000000.1},\n {\"timestamp\": 1700000001.6}\n]",
       }) {
    SCOPED_TRACE(text);
    EXPECT_NO_THROW(EXPECT_THAT(microseconds_in(read_text(text).offsets), ElementsAre(0, 1'500'000)));
  }
}

TEST(RequestLog, PlainNumbersAreNotShiftedAndOptionsWin) {
  EXPECT_THAT(read_text("timestamp\n5.00\n7.00\n").offsets, ElementsAre(5s, 7s));
  EXPECT_THAT(read_text("timestamp,at\n1,500\n2,3000000000\n", {.column = "at", .unit = 1ns}).offsets,
              ElementsAre(500ns, 3s));
  for (const std::string column : {"time-ms", "time.ms", "time/ms", "timeMillis", "Time (msec.)"}) {
    EXPECT_THAT(read_text(column + "\n5\n", {.column = column}).offsets, ElementsAre(5ms)) << column;
  }
  EXPECT_THAT(read_text("timestamp\n46400.25\n46400.5\n", {.unit = 24h}).offsets, ElementsAre(0h, 6h));
}

TEST(RequestLog, WhatIsAmbiguousOrBrokenIsRefusedWithItsLine) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"timestamp\n50000000000\n", "log:2: timestamp: the unit of 50000000000 is ambiguous"},
      {"timestamp\n5\n2000000000\n", "the unit is ambiguous"},
      {"timestamp\n01/02/2024 10:00\n02/02/2024 10:00\n",
       "log:2: timestamp: '01/02/2024 10:00' is ambiguous"},
      {"timestamp\n13/02/2024 10:00\n02/13/2024 10:00\n", "has the day first"},
      {"timestamp\n2024-01-01T10:00:00Z\n2024-01-01T10:00:01\n", "log:3: timestamp: the time zone"},
      {"timestamp\n\"1,234\"\n", "decimals or thousands"},
      {"timestamp\n1.70001E+12\n", "lost its last digits"},
      {"timestamp\n23:59:59\n00:00:01\n", "past midnight"},
      {"timestamp\n17:03.9\n", "'17:03.9' is not a time"},
      {"timestamp\n2023-02-30 10:00:00\n", "is not a time"},
      {"timestamp\n1\n#DIV/0!\n", "log:3: timestamp: '#DIV/0!' is not a time"},
      {"timestamp\n-1\n", "times begin at 0"},
      {"a,timestamp\nx,1\nx,\n", "log:3: timestamp: is empty"},
      {"timestamp,a\n1,5,x\n", "log:2: the row has 3 cells"},
      {"timestamp,a\n1.25,x\n2.", "log:3: the file is truncated"},
      {"timestamp,a\n1,\"x\n2,y\n", "log:2: a quote opens here"},
      {"timestamp,timestamp\n1,2\n", "several columns"},
      {"when,size\n1,2\n", "only 'when', 'size'"},
      {"timestamp\n", "no rows"},
      {"timestamp\n１\n", "'１' is not a time"},
      {"```csv\ntimestamp\n1\n```\n", "Markdown"},
      {"// exported\n\n{\"timestamp\":1}\n", "log:1: has other text above the JSON that starts on line 3"},
      {"{\"timestamp_s\":1}\n{\"timestamp_ms\":2000}\n", "log:2: this row has 'timestamp_ms'"},
      {"{\"timestamp\":1}\n{\"time\":2}\n", "log:2: has no column"},
      {"{\"timestamp\":1}\n{\"timesta", "log:2: the file is truncated"},
  };
  for (const auto& fault : cases) {
    EXPECT_THAT([&] { read_text(fault.first); }, ThrowsMessage<InputError>(HasSubstr(fault.second)))
        << fault.first;
  }
}

TEST(RequestLog, WholeNumbersNeedAUnitFromTheKeyTheNameOrTheFormat) {
  for (const char* text :
       {"timestamp\n5\n7\n", "timestamp\n5.0\n7.0\n", R"({"timestamp":5}{"timestamp":7})"}) {
    expect_log_refused(text, "`unit: ms`");
    EXPECT_THAT(read_text(text, {.unit = 1s}).offsets, ElementsAre(5s, 7s));
  }
  EXPECT_THAT(read_text("Timestamp,Request tokens,Response tokens\n5,1,1\n7,1,1\n").offsets,
              ElementsAre(5s, 7s));
  EXPECT_THAT(read_text("seconds\n5\n7\n", {.column = "seconds"}).offsets, ElementsAre(5s, 7s));
}

TEST(RequestLog, AReadingThatMayBeWrongIsRefused) {
  expect_log_refused("timestamp\n46400.25\n46400.5\n", "`unit: 24h`");
  expect_log_refused("Elapsed (min)\n1.5\n", "`unit: min`", {.column = "Elapsed (min)"});
  EXPECT_THAT(read_text("Elapsed (min)\n1.5\n", {.column = "Elapsed (min)", .unit = 1min}).offsets,
              ElementsAre(90s));
  expect_log_refused("timestamp\n23-11-16 23:59:58.5\n23-11-17 00:00:01\n", "their year may come first");
  expect_log_refused("a;timestamp_ms\nx;250\nx;1.500\n", "log:3: timestamp_ms: '1.500' is ambiguous");
  EXPECT_THAT(read_text("a;timestamp\nx;0.250\nx;1.500\n").offsets, ElementsAre(250ms, 1500ms));
  EXPECT_THAT(read_text("a;timestamp\nx;1.500\n", {.unit = 1s}).offsets, ElementsAre(1500ms));
}

TEST(RequestLog, CountsLinesWhereverAReadEnds) {
  for (const std::string shift : {"", " ", "  "}) {
    std::string text = "timestamp" + shift + "\r\n";
    for (int row = 0; row < 100'000; ++row) text += "1\r\n";
    EXPECT_THAT([&] { read_text(text + "x"); }, ThrowsMessage<InputError>(HasSubstr("log:100002:")));
  }
}

TEST(RequestLog, RowsInAnyOrderSurviveTheReadersBuffers) {
  Random random = random_for(1, "log");
  std::vector<std::int64_t> expected;
  std::string csv = "padding,timestamp\r\n";
  std::string lines;
  for (int row = 0; row < 12'000; ++row) {
    const int time = boost::random::uniform_int_distribution<>(0, 99'999'999)(random);
    const std::string padding(row == 100 ? 600'000 : time % 90, 'x');
    expected.push_back(time);
    csv += fmt::format("\"{}\",{}\r\n", padding, time);
    lines +=
        fmt::format("{{\"timestamp\":{},\"padding\":\"\\ud83d\\ude00{}\",\"ok\":true}}\n", time, padding);
  }
  std::ranges::sort(expected);
  EXPECT_EQ(microseconds_in(read_text(csv, {.unit = 1us}).offsets), expected);
  EXPECT_EQ(microseconds_in(read_text(lines, {.unit = 1us}).offsets), expected);
  EXPECT_THAT([&] { read_text(csv + "x,y\r\n"); }, ThrowsMessage<InputError>(HasSubstr("log:12002:")));
  EXPECT_THAT([&] { read_text(lines + "{x}\n"); }, ThrowsMessage<InputError>(HasSubstr("log:12001:")));
}

Scenario imported(const std::string& duration, const std::string& log_keys) {
  const std::string fixtures = std::filesystem::absolute("tests/fixtures");
  const Scratch scratch;
  Scenario scenario =
      read_scenario(scratch.write("scenario.yaml", fmt::format(R"(version: 1
duration: {1}
tenants:
  - name: a
    workload: {{trace: "{0}/traces/cuda_gpu_trace.csv", solo_latency: 550us}}
    arrivals: {{trace: "{0}/logs/azure.csv"{2}}}
  - name: b
    workload: {{trace: "{0}/traces/cuda_gpu_trace.csv", solo_latency: 550us}}
)",
                                                               fixtures, duration, log_keys)));
  scenario.warnings.clear();
  import_files(scenario);
  return scenario;
}

TEST(ImportFiles, SharesAWorkloadAndAppliesWindowAndSpeedUp) {
  const Scenario scenario = imported("6s", ", from: 1s, to: 61s, speed_up: 2");
  ASSERT_NE(scenario.tenants[0].work[0].workload, nullptr);
  EXPECT_EQ(scenario.tenants[0].work[0].workload, scenario.tenants[1].work[0].workload);
  EXPECT_THAT(*std::get<Replay>(scenario.tenants[0].arrivals).offsets,
              ElementsAre(250ms, 375ms, 5'562'500us));
  EXPECT_THAT(scenario.warnings, IsEmpty());
}

TEST(ImportFiles, HoldsEachWindowOfALogOnce) {
  const Scratch scratch;
  const std::string log = scratch.write("log", "timestamp_s\n1\n4\n");
  Scenario scenario;
  for (const double speed_up : {1, 1, 2, 2}) {
    scenario.tenants.push_back({.arrivals = Replay{.source = {.file = log, .speed_up = speed_up}}});
  }
  import_files(scenario);
  const auto offsets = [&](int tenant) {
    return std::get<Replay>(scenario.tenants[tenant].arrivals).offsets;
  };
  EXPECT_EQ(offsets(0), offsets(1));
  EXPECT_EQ(offsets(2), offsets(3));
  EXPECT_THAT(*offsets(1), ElementsAre(1s, 4s));
  EXPECT_THAT(*offsets(3), ElementsAre(500ms, 2s));
}

TEST(ImportFiles, AnEmptyWindowIsRefusedWithItsPlaceInTheScenario) {
  EXPECT_THAT([] { imported("5s", ", from: 2min"); },
              ThrowsMessage<InputError>(HasSubstr("scenario.yaml:6")));
}

}  // namespace
}  // namespace cotenant::testing
