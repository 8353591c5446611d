#include "planning/trial/model_error.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "planning/trial/error_case.hpp"
#include "planning/trial/gpu_trial.hpp"
#include "sim/simulate.hpp"
#include "tests/support/process.hpp"
#include "workloads/prepare.hpp"

// Who gets which error. The figures themselves are held by bench/accuracy.
namespace cotenant::testing {
namespace {

using nlohmann::json;
using planning::Company;
using planning::WorkloadKind;

class ModelErrors : public ::testing::Test {
 protected:
  static std::string traced(std::string_view name, std::string_view latency) {
    return fmt::format("workload: {{trace: '{}/{}.json.gz', solo_latency: {}}}",
                       std::filesystem::absolute("tests/fixtures/h100/pytorch").string(), name, latency);
  }
  // Each tenant is given as its keys, and is called t0, t1 and so on.
  std::string file_with(const std::vector<std::string>& tenants, std::string_view keys = "gpu: h100") {
    std::string text = fmt::format("version: 1\nduration: 300ms\n{}\ntenants:\n", keys);
    for (std::size_t index = 0; index < tenants.size(); ++index)
      text += fmt::format("  - {{name: t{}, memory: 1GiB, {}}}\n", index, tenants[index]);
    return scratch_.write("scenario.yaml", text);
  }
  WorkloadKind kind(const std::string& tenant, std::string_view keys = "gpu: h100") {
    const Scenario scenario = workloads::load_scenario(file_with({tenant}, keys));
    return planning::error_case_of(scenario, scenario.tenants.front()).kind;
  }
  Company company(const std::vector<std::string>& tenants) {
    const Scenario scenario = workloads::load_scenario(file_with(tenants));
    return planning::error_case_of(scenario, scenario.tenants.front()).company;
  }
  // Of the three kinds in a mix under MPS, the one with the smallest error and the one with the largest.
  std::pair<std::string, std::string> surest_and_least_sure() {
    const std::vector<std::string> tenants{steps_, large_batch_, small_batch_};
    const Scenario scenario = workloads::load_scenario(file_with(tenants, mps_));
    const auto error = [&](int index) {
      return planning::model_error_of(scenario, scenario.tenants[index]).relative.p50;
    };
    const auto [least, most] = std::ranges::minmax({0, 1, 2}, {}, error);
    EXPECT_LT(error(least), error(most)) << "tenants with equal errors cannot be told apart";
    return {tenants[least], tenants[most]};
  }

  const std::string mps_ = "gpu: h100\nsharing: mps";
  const std::string steps_ = "request: [kernel: {block_time: 1ms, blocks: 132}]";
  const std::string large_batch_ = traced("resnet50_b64", "5267us");
  const std::string small_batch_ = traced("resnet50_b1", "4ms");
  Scratch scratch_;
};

TEST_F(ModelErrors, TheKindFollowsFromTheWorkloadAsItIsPlayed) {
  EXPECT_EQ(kind(steps_), WorkloadKind::timed);
  EXPECT_EQ(kind(large_batch_), WorkloadKind::gpu_bound);
  EXPECT_EQ(kind(small_batch_), WorkloadKind::host_bound);
  EXPECT_EQ(kind("instances: 2, " + large_batch_), WorkloadKind::host_bound);
  EXPECT_EQ(kind(traced("resnet50_b64", "12ms")), WorkloadKind::host_bound);
  EXPECT_EQ(kind(small_batch_, "gpu: h100\nslowdown: 20"), WorkloadKind::gpu_bound);
}

TEST_F(ModelErrors, OnlyClosedLoopsOfOneWorkloadAreCopies) {
  const std::string open = "arrivals: {poisson: 10/s}, ";
  EXPECT_EQ(company({open + steps_}), Company::copies);
  EXPECT_EQ(company({"replicas: 3, " + steps_}), Company::copies);
  EXPECT_EQ(company({large_batch_, large_batch_}), Company::copies);
  EXPECT_EQ(company({"replicas: 2, " + open + steps_}), Company::mixed);
  EXPECT_EQ(company({large_batch_, open + large_batch_}), Company::mixed);
  EXPECT_EQ(company({large_batch_, small_batch_}), Company::mixed);
}

TEST_F(ModelErrors, SizeWidensEachTenantByTheErrorThatSimulateGivesIt) {
  const std::string slo = "slo: {p50: 1s, p99: 1s}, ";
  const auto [surest, least_sure] = surest_and_least_sure();
  const std::string file = file_with({slo + surest, slo + least_sure}, mps_);
  const json simulated = run_cotenant({"simulate", file, "--json", "--no-what-if"}).json()["tenants"];
  const json sized =
      run_cotenant({"size", file, "--tenant", "t0", "--json", "--seeds", "1", "--max-replicas", "1"}).json();
  EXPECT_LT(simulated[0]["model_error"], simulated[1]["model_error"]);
  EXPECT_EQ(sized["model_error"]["relative"], simulated[1]["model_error"]);
  EXPECT_EQ(sized["model_error"]["tail"],
            std::max(simulated[0]["tail_model_error"], simulated[1]["tail_model_error"]));
  for (const int tenant : {0, 1}) {
    for (const int index : {0, 1}) {
      const json& bound = sized["curve"][0]["tenants"][tenant]["bounds"][index];
      EXPECT_NEAR(1 - bound["observed_us"].get<double>() / bound["high_us"].get<double>(),
                  simulated[tenant][index == 0 ? "model_error" : "tail_model_error"], 1e-4);
    }
  }
}

TEST_F(ModelErrors, ANeighbourWithoutAnSloDoesNotSetTheStatedError) {
  const auto [surest, least_sure] = surest_and_least_sure();
  const Scenario scenario =
      workloads::load_scenario(file_with({"slo: {p50: 1s}, " + surest, least_sure}, mps_));
  const auto own = [&](int tenant) {
    return planning::model_error_of(scenario, scenario.tenants[tenant]).relative.p50;
  };
  EXPECT_EQ(planning::stated_model_error(scenario).relative.p50, own(0));
  EXPECT_EQ(planning::stated_model_error(scenario, &scenario.tenants[1]).relative.p50, own(1));
}

TEST_F(ModelErrors, BoundsAboveThe90thPercentileTakeTheErrorOfTheTail) {
  const Scenario scenario =
      workloads::load_scenario(file_with({"slo: {mean: 1s, p50: 1s, p90: 1s, p95: 1s, max: 1s}, " + steps_}));
  const planning::Sample sample =
      planning::sample_of(scenario, [](const Scenario& played, NameTable& names, Sink& sink) {
        return sim::simulate(played, names, sink);
      });
  const planning::Trial trial =
      planning::judge(scenario, {&sample, 1}, {.model_errors = {{"t0", {.p50 = 0.2, .tail = 0.5}}}});
  const planning::TenantTrial& tenant = trial.tenants.front();
  ASSERT_EQ(tenant.bounds.size(), 5);
  for (const planning::BoundEstimate& each : tenant.bounds) {
    const bool in_tail = each.bound.key == "p95" || each.bound.key == "max";
    EXPECT_NEAR(each.microseconds.high / each.microseconds.value, in_tail ? 2 : 1.25, 1e-9) << each.bound.key;
  }
  EXPECT_NEAR(tenant.throughput_per_second.value / tenant.throughput_per_second.low, 1.2, 1e-9);
}

TEST_F(ModelErrors, NoneIsBelowTheAssumedOneOnACardThatWasNeverCompared) {
  const Scenario scenario = workloads::load_scenario(file_with({steps_}, "gpu: a100"));
  const planning::ModelError error = planning::model_error_of(scenario, scenario.tenants.front());
  EXPECT_NE(error.unchecked, "");
  EXPECT_GE(std::min(error.relative.p50, error.relative.tail), planning::assumed_model_error);
}

TEST_F(ModelErrors, TheDocsStateTheTable) {
  const std::string docs = contents_of("docs/accuracy.md");
  for (const auto& [kind, name] : {std::pair(WorkloadKind::timed, "written as steps"),
                                   std::pair(WorkloadKind::gpu_bound, "a GPU-bound trace"),
                                   std::pair(WorkloadKind::host_bound, "a host-bound trace")}) {
    std::string row = fmt::format("| {} |", name);
    for (const bool shares_sms : {false, true}) {
      for (const Company among : {Company::copies, Company::mixed}) {
        const analysis::ErrorShares error = planning::measured_error_of({shares_sms, kind, among});
        row += fmt::format(" {:.0f}%, {:.0f}% |", 100 * error.p50, 100 * error.tail);
      }
    }
    EXPECT_NE(docs.find(row), std::string::npos) << "docs/accuracy.md lacks the row\n" << row;
  }
}

TEST_F(ModelErrors, AreShownAndComparedWithAResultThatHasNone) {
  const std::string folder = scratch_.path("now");
  const std::string file = file_with({steps_});
  const Scenario scenario = workloads::load_scenario(file);
  const double error = planning::model_error_of(scenario, scenario.tenants.front()).relative.p50;
  EXPECT_THAT(run_cotenant({"simulate", file, "--out", folder}).out,
              ::testing::ContainsRegex(fmt::format("model error +SLO\n +t0 .* {:.0f}% ", 100 * error)));
  const std::vector<std::string> compare{"compare", folder, "tests/fixtures/released/0.1.0/result"};
  EXPECT_THAT(run_cotenant(compare).out,
              ::testing::ContainsRegex(fmt::format("model error +{:.1f}% +-", 100 * error)));
  const json tenants = run_cotenant({compare[0], compare[1], compare[2], "--json"}).json()["tenants"];
  EXPECT_EQ(tenants[0]["model_error"], json({{"a", error}, {"b", nullptr}}));
  EXPECT_EQ(tenants[1]["tail_model_error"], json({{"a", nullptr}, {"b", nullptr}}));
}

}  // namespace
}  // namespace cotenant::testing
