#pragma once

#include <string>
#include <vector>

#include "planning/calibration/accuracy.hpp"
#include "report/text/console.hpp"
#include "results/json.hpp"

namespace cotenant::report {

struct Calibration {
  GpuProfile profile;
  std::string driver;
  std::string file;
  std::vector<planning::PoolScore> scores;
  std::vector<std::string> warnings;
};

std::string calibration_text(const Calibration& calibration, Palette palette);
Json calibration_json(const Calibration& calibration);

}  // namespace cotenant::report
