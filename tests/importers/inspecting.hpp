#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/support/process.hpp"

namespace cotenant::testing {

inline nlohmann::json inspect(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"inspect", "--json"});
  const Outcome outcome = run_cotenant(arguments);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return outcome.json();
}

inline std::string refusal(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "inspect");
  const Outcome outcome = run_cotenant(arguments);
  EXPECT_EQ(outcome.exit_code, 2) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  return outcome.err;
}

}  // namespace cotenant::testing
