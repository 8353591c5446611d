#pragma once

#include <filesystem>
#include <vector>

#include "planning/calibration/accuracy.hpp"

// Each reads measurements, simulates the same mixes on `gpu`, and sets the two side by side.
namespace cotenant::accuracy {

struct Model {
  std::shared_ptr<const GpuProfile> gpu;
  std::uint64_t seed = 1;
};

std::vector<planning::PoolScore> synthetic_mixes(const std::filesystem::path& file, Sharing sharing,
                                                 const Model& model);

struct TraceScores {
  std::vector<planning::PoolScore> simulator;
  // "N tenants take N times as long as one."
  std::vector<planning::PoolScore> rule_of_thumb;
};

// Mixes of two or more tenants, from each model's solo trace (MODEL + `suffix`) and solo latency alone.
TraceScores pytorch_mixes(const std::filesystem::path& folder, const std::string& suffix, const Model& model);

// Each NAME.yaml of the folder that is in this sharing mode, against NAME.json, its result from `cotenant
// run`.
std::vector<planning::PoolScore> stored_runs(const std::filesystem::path& folder, Sharing sharing,
                                             const Model& model);

}  // namespace cotenant::accuracy
