#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/support/process.hpp"
#include "timeline/name_table.hpp"
#include "timeline/sink.hpp"

namespace cotenant::testing {

// A finished `cotenant run` with its timeline.
struct Played {
  Outcome outcome;
  nlohmann::json result;
  NameTable names;
  StoredTimeline timeline{Detail::blocks};

  [[nodiscard]] bool on_h100() const;
  [[nodiscard]] const nlohmann::json& tenant(int index) const { return result.at("tenants").at(index); }
  [[nodiscard]] double p50_us(int index) const { return tenant(index).at("latency_us").at("p50"); }
  [[nodiscard]] std::vector<KernelRecord> kernels(const std::string& name) const;
  [[nodiscard]] std::vector<CallRecord> calls(HostCall call) const;
};

bool has_mps();
// Waits for a run with --verbose to come to its start barrier.
bool gets_ready(const Process& run);

// Skips without a GPU. Where COTENANT_KEEP names a folder, each run's result and timeline are left in it.
class OnGpu : public ::testing::Test {
 protected:
  void SetUp() override;

  // `version: 1` is put before the scenario.
  std::string write(const std::string& scenario) const;
  // These fail the test if the timeline breaks a rule that all timelines keep.
  Played play(const std::string& scenario, const std::string& detail = "calls", int exit_code = 0);
  Played play_file(const std::string& file, const std::string& detail, int exit_code = 0);

  Scratch scratch_;
};

}  // namespace cotenant::testing
