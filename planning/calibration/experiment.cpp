#include "planning/calibration/experiment.hpp"

#include "analysis/analyser.hpp"
#include "base/log.hpp"
#include "scenario/read_scenario.hpp"

namespace cotenant::planning::calibration {

Experiment::Experiment(const Card& card, const std::string& yaml, Detail detail)
    : scenario_(parse_scenario("version: 1\n" + yaml, "calibration")), timeline_(detail) {
  log::debug("calibrating: " + scenario_.name);
  analysis::Analyser analyser(scenario_, names_);
  Tee both;
  both.add(analyser);
  both.add(timeline_);
  const Origin origin = card(scenario_, names_, both);
  if (origin.interrupted) throw Error(ExitCode::interrupted, "interrupted; no profile was written");
  if (!origin.failures.empty()) {
    throw Error(ExitCode::worker_failed,
                "the experiment '" + scenario_.name + "' failed: " + origin.failures.front().cause);
  }
  summary_ = analyser.summarise(origin);
}

std::vector<KernelRecord> Experiment::kernels(const std::string& name) const {
  std::vector<KernelRecord> found = all<KernelRecord>();
  std::erase_if(found, [&](const KernelRecord& kernel) { return names_.name_of(kernel.name) != name; });
  return found;
}

Duration median_of(const std::vector<Duration>& samples, const std::string& what) {
  if (samples.empty()) throw EnvironmentError("the card showed no " + what + ", so it cannot be calibrated");
  analysis::Distribution distribution;
  for (const Duration sample : samples) distribution.add(sample);
  return distribution.quantile(0.5);
}

}  // namespace cotenant::planning::calibration
