#pragma once

#include <filesystem>

#include "scenario/scenario.hpp"

namespace cotenant::workloads {

// Makes a scenario ready to play: imports its traces and request logs, fits each trace to its solo latency,
// and fills in the batch sizes between those given.
// Then it converts them to the scenario's GPU. A trace that names no card is taken to be from `written_for`,
// where the command line has replaced that GPU.
void prepare(Scenario& scenario, const GpuProfile* written_for = nullptr);

// The same, without the conversion.
void prepare_as_traced(Scenario& scenario, const GpuProfile* written_for);

Scenario load_scenario(const std::filesystem::path& file);

}  // namespace cotenant::workloads
