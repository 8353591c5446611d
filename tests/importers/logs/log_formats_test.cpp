#include <fmt/core.h>

#include <boost/random/uniform_int_distribution.hpp>

#include "base/random.hpp"
#include "importers/logs/request_log.hpp"
#include "tests/importers/logs/reading_logs.hpp"

namespace cotenant::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Meaning = LogSource::Rows;

// A row every `step` seconds.
std::string series_table(const std::string& name, const std::vector<std::string>& cells, int step = 10) {
  std::string text = "\"Time\"," + name + "\r\n";
  for (int row = 0; const std::string& cell : cells)
    text += fmt::format("{},{}\r\n", 1'700'000'000 + step * row++, cell);
  return text;
}

RequestLog read_fixture_log(const std::string& name) {
  InputFile file("tests/fixtures/logs/" + name);
  return read_request_log(file, {});
}

TEST(LogSeries, EverySpellingOfOneLoadGivesItsRequests) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> spellings{
      {"count", {"30", "0", "12000"}},
      {"Request Count", {"30", "", "\"12,000\""}},
      {"requests", {"30.0", "NaN", "12 K"}},
      {"status,hits", {"200,30", "200,0", "200,12000"}},
      {"req/s", {"3", "0", "1200"}},
      {"requestsPerMinute", {"180", "0", "72000"}},
      {"errors/s,RPS", {"1,3", "1,0", "1,1200"}},
      {"api", {"3 req/s", "0 req/s", "1.20K req/s"}},
      {"api", {"180 req/m", "undefined", "72K req/m"}},
      {R"q("sum(rate(http_request_duration_seconds_count{path=""/a""}[1m]))")q", {"3", "0", "1200"}},
      {"http_requests_total", {"50000", "50030", "50030", "62030"}},
  };
  for (const auto& [name, cells] : spellings)
    EXPECT_THAT(arrivals_per(10s, read_text(series_table(name, cells))), ElementsAre(30, 0, 12'000)) << name;
  EXPECT_THAT(
      arrivals_per(10s, read_text(R"([{"timestamp_s":10,"count":2},{"timestamp_s":0,"count":1000}])")),
      ElementsAre(1000, 2));
}

TEST(LogSeries, ValuesStayWithTheirRowsWhateverTheOrderAndSpelling) {
  EXPECT_THAT(arrivals_per(24h, read_text("timestamp,count\n13/03/2024 00:00,3\n11/03/2024 00:00,1\n"
                                          "12/03/2024 00:00,2\n")),
              ElementsAre(1, 2, 3));
  EXPECT_THAT(arrivals_per(1s, read_text("timestamp,count\n2.000,3\n0.000,1\n1.000,2\n")),
              ElementsAre(1, 2, 3));
}

TEST(LogSeries, KeysSayWhatTheNamesDoNot) {
  const std::string two = series_table("a,b", {"1,5", "2,7", "3,1", "4,2"});
  expect_log_refused(two, "like samples of a metric, and have numbers in 'a', 'b'");
  expect_log_refused(two, "`values: NAME`", {.rows = Meaning::rates});
  expect_log_refused(two, "`rows: counts`", {.values = "b"});
  expect_log_refused(two, "no column called 'c'", {.rows = Meaning::rates, .values = "c"});
  EXPECT_THAT(arrivals_per(10s, read_text(two, {.rows = Meaning::rates, .values = "b"})),
              ElementsAre(50, 70, 10, 20));
  EXPECT_THAT(arrivals_per(10s, read_text(two, {.rows = Meaning::totals, .values = "b"})),
              ElementsAre(2, 1, 1));
  EXPECT_THAT(read_text(two, {.rows = Meaning::requests}).offsets, ElementsAre(0s, 10s, 20s, 30s));
  const std::string by_pod = "timestamp_s,pod,count\n0,a,1\n0,b,2\n10,a,4\n";
  expect_log_refused(by_pod, "several rows at one time");
  EXPECT_THAT(arrivals_per(10s, read_text(by_pod, {.rows = Meaning::counts})), ElementsAre(3, 4));
}

TEST(LogSeries, WhatMayMeanSomethingElseIsRefused) {
  expect_log_refused(series_table("value", {"1", "5", "2", "4"}), "`rows`");
  expect_log_refused(series_table("status 200", {"1", "5", "2", "4"}), "`rows`");
  expect_log_refused(series_table("count", {"#DIV/0!", "5"}), "log:2: count: '#DIV/0!' is not a number");
  expect_log_refused(series_table("pod-a,pod-b", {",2 req/s", "1 req/s,2 req/s"}), "'pod-a', 'pod-b'");
  expect_log_refused(series_table("rate(cpu_seconds_total[1m])", {"1", "5", "2", "4"}), "`rows`");
  expect_log_refused(series_table("count", {"1", "2", "3", "4", "5", "6", "7", "8", "9", "10"}),
                     "only ever rises");
  expect_log_refused(series_table("requests_total", {"5", "9", "2", "4"}), "but falls");
  expect_log_refused(series_table("rps", {"1", "20 ms"}), "log:3: rps: '20 ms' is not a number of requests");
  expect_log_refused(series_table("rps", {"1", "-1"}), "'-1' is not a number of requests");
  expect_log_refused(series_table("rps", {"1", "\"1,234\""}), "is ambiguous");
  expect_log_refused(series_table("count", {"0", "0"}), "add up to no request");
  expect_log_refused(series_table("count", {"7"}), "`resolution: 1s`");
  expect_log_refused("timestamp,count\n0.13,4\n0.2,1\n1.73,2\n2.01,8\n", "not at regular steps");
}

TEST(LogSeries, ATotalThatIsReadMoreOftenThanItIsUpdatedNeedsAResolution) {
  std::vector<std::string> totals(41);
  for (int row = 0; std::string & total : totals) total = std::to_string(row++ / 4 * 100);
  const std::string text = series_table("requests_total", totals);
  expect_log_refused(text, "`resolution: 40s`");
  EXPECT_LT(std::ranges::max(arrivals_per(10s, read_text(text, {.resolution = 40s}))), 45);
}

TEST(LogSeries, OtherCountsAndRatesLeaveARowOneRequest) {
  EXPECT_THAT(read_text("timestamp,token_count,tokens/s,request\n0.5,100,20,7\n0.75,9,20,8\n").offsets,
              ElementsAre(500ms, 750ms));
  EXPECT_EQ(read_text("timestamp_s,status\n0,200\n1,200\n2,200\n3,200\n4,200\n").offsets.size(), 5);
}

TEST(LogSeries, MissingRowsHaveNoTraffic) {
  EXPECT_THAT(arrivals_per(1s, read_text("timestamp_s,count\n0,2\n1,1\n5,3\n7,1\n")),
              ElementsAre(2, 1, 0, 0, 0, 3, 0, 1));
}

TEST(LogSeries, ALowRateArrivesAtRandomAndNotLikeAClock) {
  const RequestLog log = read_text(series_table("rps", std::vector<std::string>(10'000, "0.1"), 1));
  EXPECT_EQ(log.offsets.size(), 1000);
  EXPECT_NEAR(*facts_of(log.offsets).burstiness, 1, 0.1);
  EXPECT_EQ(log.length, 10'000s);
}

TEST(LogSeries, RandomCountsComeBackFromCountsRatesAndTotals) {
  Random random = random_for(1, "counts");
  for (const int step : {1, 15, 60, 3600}) {
    std::vector<int> expected;
    std::vector<std::string> counts, rates, totals{"1000000"};
    for (int row = 0, total = 1'000'000; row < 50; ++row) {
      expected.push_back(boost::random::uniform_int_distribution<>(0, 40)(random));
      counts.push_back(std::to_string(expected.back()));
      rates.push_back(fmt::format("{}", expected.back() / static_cast<double>(step)));
      totals.push_back(std::to_string(total += expected.back()));
    }
    EXPECT_EQ(arrivals_per(step * 1s, read_text(series_table("count", counts, step))), expected);
    EXPECT_EQ(arrivals_per(step * 1s, read_text(series_table("rps", rates, step))), expected);
    EXPECT_EQ(arrivals_per(step * 1s, read_text(series_table("requests_total", totals, step))), expected);
  }
}

TEST(LogSeries, OfMoreRequestsThanCanBeHeldAWindowIsPlayed) {
  const std::string huge = series_table("count", {"1000000000", "5", "1000000000"});
  expect_log_refused(huge, "`from` and `to`");
  EXPECT_EQ(read_text(huge, {.from = 10s, .to = 20s}).offsets.size(), 5);
}

TEST(LogFormats, LocustsWorkersReportInStepsThatAreNoBursts) {
  std::string text = "Timestamp,User Count,Type,Name,Requests/s,Total Request Count\n";
  for (int second = 0; second <= 300; ++second) {
    text += fmt::format("{0},5,GET,/a,1,{1}\n{0},5,,Aggregated,100,{2}\n", 1'700'000'000 + second, second,
                        second / 3 * 300);
  }
  const RequestLog log = read_text(text);
  EXPECT_EQ(log.offsets.size(), 30'000);
  EXPECT_LT(std::ranges::max(arrivals_per(1s, log)), 140);
}

TEST(LogFormats, K6RequestsArriveWhenTheyWereSent) {
  for (const char* name : {"k6.csv", "k6.jsonl"})
    EXPECT_THAT(read_fixture_log(name).offsets, ElementsAre(0ms, 250ms, 1500ms)) << name;
  const std::string header = "metric_name,timestamp,metric_value\n";
  EXPECT_THAT(arrivals_per(1s, read_text(header + "http_reqs,1700000000,1\nvus,1700000000,5\n"
                                                  "http_reqs,1700000000,1\nhttp_reqs,1700000001,1\n")),
              ElementsAre(2, 1));
  expect_log_refused(header + "vus,1700000000,5\n", "no HTTP or gRPC request");
}

TEST(LogFormats, PrometheusSeriesAddUpAcrossResets) {
  EXPECT_THAT(arrivals_per(15s, read_fixture_log("prometheus.json")), ElementsAre(33, 16, 27));
  const auto answer = [](const std::string& result) {
    return "{\n \"status\": \"success\",\n \"data\": {\"resultType\": \"matrix\", \"result\": [" + result +
           "]}}";
  };
  const std::string samples = R"("values":[[1700000000,"2"],[1700000015,"NaN"],[1700000030,"0.2"]])";
  const std::string unnamed = R"({"metric":{},)" + samples + "}";
  expect_log_refused(answer(unnamed), "`rows: rates`");
  for (const std::string& text : {answer(unnamed), "[" + unnamed + "]"})
    EXPECT_THAT(arrivals_per(15s, read_text(text, {.rows = Meaning::rates})), ElementsAre(30, 0, 3));
  EXPECT_EQ(
      read_text(answer(R"({"metric":{"__name__":"job:requests:rate5m"},)" + samples + "}")).offsets.size(),
      33);
  expect_log_refused(answer(R"({"metric":{"le":"1"},)" + samples + "}"), "histogram");
  expect_log_refused(answer(R"({"metric":{"__name__":"a"},)" + samples + "}," + unnamed), "holds both");
  expect_log_refused(answer(R"({"metric":{},"value":[1700000000,"2"]})"), "query_range");
  expect_log_refused(answer(R"({"metric":{},"values":[[1700000000,2]]})"), "each sample must be");
}

TEST(LogFormats, AccessLogsGiveARequestForEachLine) {
  const RequestLog envoy = read_fixture_log("envoy.log");
  EXPECT_THAT(envoy.offsets, ElementsAre(0ms, 250ms, 1500ms));
  EXPECT_THAT(envoy.warnings, ElementsAre(HasSubstr("envoy.log:1: left out 2 lines")));
  for (const char* text : {
           "[pod/a/nginx] ::1 - bob [03/Mar/2024:11:00:00 +0100] \"GET /[x] HTTP/1.1\" 200 1\n"
           "2024/03/03 10:00:01 [error] 7#7: *1 timed out, client: ::1, request: \"GET / HTTP/1.1\"\n"
           "[pod/b/nginx] ::1 - - [03/Mar/2024:10:00:02 +0000] \"\\x16\\x03\" 400 1",
           "haproxy[9]: 192.0.2.1:1 [03/Mar/2024:10:00:00.127] in b/s 0/0/0/3/3 200 \"GET / HTTP/1.1\"\n"
           "haproxy[9]: 192.0.2.1:1 [03/Mar/2024:10:00:02.127] in b/s 0/0/0/3/3 200 \"GET / HTTP/1.1\"\n",
           R"({"method":"GET","start_time":"2024-03-03T10:00:00.120Z","time":"2024-03-03T10:00:09Z"}
              {"level":"warn","time":"2024-03-03T10:00:09Z"}
              {"method":"GET","start_time":"2024-03-03T10:00:02.120Z","time":"2024-03-03T10:00:09Z"})",
           R"({"RequestCount":113,"RequestMethod":"GET","StartUTC":"2024-03-03T10:00:00.1Z"}
              {"RequestCount":114,"RequestMethod":"GET","StartUTC":"2024-03-03T10:00:02.1Z"})",
       }) {
    EXPECT_THAT(read_text(text).offsets, ElementsAre(0s, 2s)) << text;
  }
  expect_log_refused("[2024-03-03T10:00:00.120Z] \"GET / HTTP/2\" 200\n{\"method\":\"GET\"}\n",
                     "log:2: this line looks like a request");
  expect_log_refused("time,status\n0.25,200\n", "how long each request took");
}

TEST(LogFormats, OtherFilesAreNamed) {
  expect_log_refused("Type,Name,Request Count,Failure Count,Median Response Time\n", "_stats_history.csv");
  expect_log_refused("# HELP a b\n# TYPE a counter\na 1\n", "one scrape of Prometheus");
  expect_log_refused("{\n\"root_group\": {}\n}", "k6's summary");
  expect_log_refused(R"({"panels":[{"gridPos":{}}]})", "Grafana dashboard");
  expect_log_refused("2024/03/03 10:00:01 [error] 7#7: *1 timed out, client: ::1\n", "nginx's error log");
  expect_log_refused(
      std::string(20, '\n') + "[2024-03-03 10:00:00.1][1][info][main] [source/a.cc:1] age,date\n",
      "Envoy's own log");
  expect_log_refused("INFO:     ::1:5 - \"POST /v1/completions HTTP/1.1\" 200 OK\n", "Uvicorn");
  expect_log_refused(R"({"log":"ready\n","stream":"stdout","time":"2024-03-03T10:00:00Z"})",
                     "container runtime");
}

std::string repeated_times(const std::vector<std::string>& times, int each) {
  std::string text = "timestamp\n";
  for (const std::string& time : times) {
    for (int row = 0; row < each; ++row) text += time + "\n";
  }
  return text;
}

TEST(LogResolution, RowsThatShareARoundedTimeAreSpreadOverIt) {
  const std::vector<std::pair<Duration, std::vector<std::string>>> logs{
      {1s, {"2024-03-03 10:00:00", "2024-03-03 10:00:07"}},
      {1min, {"2024-03-03 10:00", "2024-03-03 10:01"}},
      {100ms, {"0.1", "0.2", "0.5"}},
      {1s, {"0.000", "1.000", "4.000", "9.000"}},
      {5s, {"1700000000", "1700000005", "1700000010", "1700000020"}},
  };
  for (const auto& [resolution, times] : logs) {
    const std::string text = repeated_times(times, 100);
    const RequestLog log = read_text(text);
    const RequestLog as_written = read_text(text, {.resolution = 0s});
    EXPECT_EQ(log.resolution, resolution) << times[0];
    EXPECT_EQ(arrivals_per(resolution, log), arrivals_per(resolution, as_written));
    EXPECT_LT(std::ranges::max(arrivals_per(resolution / 10, log)), 25);
    EXPECT_EQ(std::ranges::max(arrivals_per(resolution / 10, as_written)), 100);
    EXPECT_EQ(log.offsets, read_text(text).offsets);
  }
}

TEST(LogResolution, BurstsInAFineLogStayBursts) {
  EXPECT_EQ(read_text(repeated_times({"0.500000", "1.700000", "2.400000", "9.300000"}, 20)).resolution, 0s);
  std::string nginx;
  for (int row = 0; row < 100; ++row)
    nginx += fmt::format("::1 - - [03/Mar/2024:10:{:02}:00 +0000] \"GET / HTTP/1.1\" 200 1\n", row / 20);
  EXPECT_EQ(read_text(nginx).resolution, 1s);
  expect_log_refused(repeated_times({"1700000000", "1700000600", "1700001200", "1700001800"}, 20),
                     "`resolution: 600s`");
}

}  // namespace
}  // namespace cotenant::testing
