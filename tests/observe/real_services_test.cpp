#include <fmt/core.h>

#include <algorithm>

#include "tests/observe/observing.hpp"

namespace cotenant::testing {
namespace {

using RealServices = Observing;

json from_the_h100(const std::string& name) {
  return json::parse(contents_of("tests/fixtures/h100/observe/" + name + ".json"));
}

// Three arrangements of three services and their noisy neighbour, of which `observe` is told nothing.
TEST_F(RealServices, RemovingTheNoisyNeighbourPredictsItsVictims) {
  const json arrangements = from_the_h100("measured")["arrangements"];
  std::map<std::string, double> errors;
  int within_their_error = 0;
  for (const auto& [name, arrangement] : arrangements.items()) {
    const std::string neighbour = arrangement["neighbour"].get<std::string>() + ".py";
    std::map<std::string, double> p50_without;
    std::vector<std::string> stated;
    for (const auto& [service, measured] : arrangement["services"].items()) {
      if (!measured.contains("without_neighbour")) continue;
      p50_without[service + ".py"] = measured["without_neighbour"]["p50_us"];
      const json& now = measured["with_neighbour"];
      stated.push_back(fmt::format("--service={}.py,rate={}/s,p50={}us", service, now["rate_rps"].dump(),
                                   now["p50_us"].dump()));
    }
    EXPECT_EQ(observed({from_the_h100(name)["gpus"][0]}, stated)["crowding"][0]["noisy_neighbour"]["service"],
              neighbour);
    for (const json& victim : simulated_without(neighbour)) {
      const double error = victim["latency_us"]["p50"].get<double>() / p50_without.at(victim["name"]) - 1;
      errors[victim["name"]] = error;
      within_their_error += std::abs(error) <= victim["model_error"] ? 1 : 0;
    }
  }
  ASSERT_EQ(errors.size(), 9);
  // The target is 20% for each. docs/accuracy.md says how many miss it.
  const auto within = [&](double most) {
    return std::ranges::count_if(errors, [&](const auto& one) { return std::abs(one.second) <= most; });
  };
  EXPECT_GE(within(0.2), 5) << "the median must meet it: " << json(errors);
  EXPECT_GE(within(0.35), 8) << json(errors);
  EXPECT_GE(within_their_error, 8);
}

}  // namespace
}  // namespace cotenant::testing
