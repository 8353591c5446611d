#include <gmock/gmock.h>

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/uniform_real_distribution.hpp>
#include <cmath>

#include "analysis/latency/latency_analysis.hpp"
#include "base/random.hpp"
#include "tests/analysis/made_timeline.hpp"

namespace cotenant::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

TEST(Distribution, RanksAreNotThrownOffByBinaryFractions) {
  EXPECT_EQ(analysis::nearest_rank(0.07, 100), 7);
  EXPECT_EQ(analysis::nearest_rank(0.99, 100), 99);
  EXPECT_EQ(analysis::nearest_rank(0.99, 101), 100);
  EXPECT_EQ(analysis::nearest_rank(99.9 / 100, 1000), 999);
  EXPECT_EQ(analysis::nearest_rank(0.5, 1), 1);
}

TEST(Distribution, QuantilesMatchTheSortedValuesHoweverTheyArePooled) {
  Random random = random_for(1, "distribution");
  for (const int count : {1, 2, 100, 8192, 8193, 12'000, 50'000}) {
    std::vector<Duration> values;
    std::array<analysis::Distribution, 3> parts;
    for (int index = 0; index < count; ++index) {
      values.push_back(from_nanoseconds(std::exp(boost::random::uniform_real_distribution<>(0, 32)(random))));
      parts.at(index % 5 % 3).add(values.back());
    }
    std::ranges::sort(values);
    analysis::Distribution pooled;
    for (const analysis::Distribution& part : parts) pooled.merge(part);
    for (const double quantile : {0.001, 0.1, 0.5, 0.95, 0.99, 0.999}) {
      const Duration right = values[analysis::nearest_rank(quantile, count) - 1];
      EXPECT_NEAR(ratio(pooled.quantile(quantile), right), 1,
                  count <= analysis::Distribution::exact_limit ? 0 : 0.0005)
          << count;
    }
    EXPECT_EQ(pooled.quantile(1), values.back());
  }
}

MadeTimeline with_slo(const std::string& key, std::optional<double> quantile, Duration limit) {
  MadeTimeline made({"api"});
  made.scenario.tenants[0].slo.latency.push_back({key, quantile, limit});
  return made;
}

TEST(Latency, WarmupGoesByDueTimeAndThroughputByEnd) {
  MadeTimeline made({"api"});
  made.scenario.warmup = 500ms;
  made.request(0, 0, 0, 100);
  made.request(0, 499'000, 499'000, 501'000);
  made.request(0, 500'000, 501'000, 503'000);
  made.request(0, 999'000, 999'000, 1'004'000);
  const analysis::TenantSummary api = made.summary().tenants[0];
  EXPECT_EQ(api.served.latency.count(), 2);
  EXPECT_EQ(api.served.latency.mean(), 4ms);
  EXPECT_EQ(api.served.throughput_per_second(), 4);
  EXPECT_EQ(api.blame.requests, 2);
  EXPECT_FALSE(api.slo);
}

TEST(Slo, UnfinishedRequestsAreInfinitelyLate) {
  for (const auto& [unfinished, met] : {std::pair{1, true}, std::pair{2, false}}) {
    MadeTimeline made = with_slo("p99", 0.99, 1ms);
    for (int request = 0; request < 99; ++request) made.request(0, 0, 0, 100);
    made.records.emplace_back(ExitRecord{.unfinished = unfinished});
    const analysis::Summary summary = made.summary();
    EXPECT_EQ(summary.tenants[0].slo->met, met);
    EXPECT_EQ(summary.tenants[0].slo->latency[0].observed.has_value(), met);
    EXPECT_EQ(summary.tenants[0].served.latency.max(), 100us);
    EXPECT_THAT(summary.warnings, Contains(HasSubstr("p99 rests on only")));
  }
  MadeTimeline made = with_slo("mean", std::nullopt, 1s);
  made.request(0, 0, 0, 100);
  EXPECT_TRUE(made.summary().tenants[0].slo->met);
  made.records.emplace_back(ExitRecord{.unfinished = 1});
  EXPECT_FALSE(made.summary().tenants[0].slo->met);
}

TEST(Slo, IsExactToTheNanosecondInALongRun) {
  for (const auto& [latency, met] : {std::pair{5000.0, true}, std::pair{5000.001, false}}) {
    MadeTimeline made = with_slo("p50", 0.5, 5ms);
    for (int request = 0; request < 9000; ++request)
      made.request(0, 0, 0, latency + (request % 3 - 1) * 1000);
    EXPECT_EQ(made.summary().tenants[0].slo->met, met);
  }
}

TEST(Slo, NeedsItsThroughput) {
  MadeTimeline made({"api"});
  made.scenario.tenants[0].slo.throughput_per_second = 2;
  made.request(0, 0, 0, 100);
  EXPECT_FALSE(made.summary().tenants[0].slo->met);
  made.request(0, 100, 100, 200);
  EXPECT_TRUE(made.summary().tenants[0].slo->met);
}

TEST(ExitCode, InterruptionGoesBeforeFailureAndFailureBeforeAMiss) {
  MadeTimeline made = with_slo("max", 1, 1ms);
  EXPECT_EQ(analysis::exit_code_of(made.summary()), ExitCode::missed) << "no request finished";
  made.request(0, 0, 0, 100);
  EXPECT_EQ(analysis::exit_code_of(made.summary()), ExitCode::ok);
  made.records.emplace_back(ExitRecord{.status = ReplicaStatus::crashed});
  EXPECT_FALSE(made.summary().tenants[0].slo->met);
  EXPECT_EQ(analysis::exit_code_of(made.summary()), ExitCode::worker_failed);
  EXPECT_EQ(analysis::exit_code_of(made.summary({.interrupted = true})), ExitCode::interrupted);
}

TEST(Latency, AnInterruptedRunDividesByTheTimeThatItRan) {
  MadeTimeline made({"api"});
  made.request(0, 0, 0, 100);
  made.records.emplace_back(ExitRecord{.status = ReplicaStatus::interrupted, .time = at_us(100'000)});
  EXPECT_EQ(made.summary().tenants[0].served.throughput_per_second(), 10);
}

// A queue with one server, at 100 requests a second for 10 s.
bool overloaded_at(double load, const Arrivals& arrivals, int seed = 0) {
  Scenario scenario{.duration = 10s, .tenants = {{.arrivals = arrivals}}};
  analysis::LatencyAnalysis analysis(scenario);
  Random random = random_for(seed, "queue");
  const bool poisson = std::holds_alternative<Poisson>(arrivals);
  ExitRecord exit;
  for (Instant due, free; due < run_start + scenario.duration;) {
    const Instant start = std::max(due, free);
    free = start + scaled(10ms, load);
    if (free > run_start + scenario.duration + scenario.drain) {
      ++exit.unfinished;
    } else {
      analysis.on(RequestRecord{.due = due, .start = start, .end = free});
    }
    due += scaled(10ms, poisson ? boost::random::exponential_distribution<>()(random) : 1);
  }
  analysis.on(exit);
  return analysis.tenants()[0].overloaded;
}

TEST(Overload, IsToldFromABusyQueue) {
  for (int seed = 0; seed < 20; ++seed) {
    for (const double load : {0.3, 0.9, 0.999}) EXPECT_FALSE(overloaded_at(load, Poisson{100}, seed)) << load;
    for (const double load : {1.2, 3.0, 400.0, 5000.0})
      EXPECT_TRUE(overloaded_at(load, Poisson{100}, seed)) << load;
  }
  EXPECT_FALSE(overloaded_at(1, Periodic{10ms}));
  EXPECT_TRUE(overloaded_at(1.01, Periodic{10ms}));
  EXPECT_FALSE(overloaded_at(3, ClosedLoop{}));
}

TEST(Overload, OfPooledRunsGoesByTheMajority) {
  analysis::TenantLatency pooled;
  for (const bool overloaded : {true, false, false}) pooled.merge({.overloaded = overloaded});
  EXPECT_FALSE(pooled.overloaded);
  for (int run = 0; run < 2; ++run) pooled.merge({.overloaded = true});
  EXPECT_TRUE(pooled.overloaded);
}

}  // namespace
}  // namespace cotenant::testing
