#pragma once

#include "planning/sizing/sizing.hpp"

// One sizing question, asked of each way to share each GPU.
namespace cotenant::planning {

// Where kernels overlap hundreds can fit, and every count up to there is a trial.
inline constexpr int default_max_replicas_compared = 64;

struct ComparedGpu {
  std::shared_ptr<const GpuProfile> profile;
  // How many times as long kernels take on it as on the scenario's GPU. None: traces are converted.
  std::optional<double> slowdown;
};

struct ModeSizing {
  Sizing sizing;
  std::optional<double> slowdown;  // Of its GPU.
  bool best = false;  // On its GPU: it holds the most, or carries a divided demand with the fewest replicas.
  // It is within a tenth of the best on its GPU, and within the error; a best mode is tied if any other is.
  bool tied = false;
};

// The larger, the better the mode's answer.
std::pair<int, double> merit_of(const Sizing& sizing);

struct LeftOutMode {
  std::string gpu;
  Sharing sharing = Sharing::time_slicing;
  std::string reason;
};

struct ModeComparison {
  std::vector<ModeSizing> modes;
  std::vector<LeftOutMode> left_out;
  std::vector<std::string> warnings;
  bool interrupted = false;
};

// Throws an InputError if the speed of the scenario's traces on that GPU is unknown.
void check_comparable(Scenario scenario, const ComparedGpu& gpu);

ModeComparison compare_modes(const SizingQuestion& question, const std::vector<ComparedGpu>& gpus,
                             const std::function<void(double)>& on_progress);

}  // namespace cotenant::planning
