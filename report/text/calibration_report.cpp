#include "report/text/calibration_report.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/readable.hpp"
#include "report/text/table.hpp"

namespace cotenant::report {

std::string calibration_text(const Calibration& calibration, Palette palette) {
  const GpuProfile& gpu = calibration.profile;
  std::string text =
      palette.paint(Tone::strong, fmt::format("Measured on {}, driver {}", gpu.name, calibration.driver));
  text += fmt::format(
      "\n  A slice lasts {}. A switch costs {} between kernels, and from {} in the middle of one.\n"
      "  A context takes {} of {}.\n\nThe simulator against this card\n",
      readable(gpu.slicing.slice), readable(gpu.slicing.idle_switch), readable(gpu.slicing.preempt_switch),
      readable(gpu.context_memory), readable(gpu.memory));

  const auto error = [](double fraction) { return fmt::format("{:.1f}%", fraction * 100); };
  Table table({{"mix", Align::left},
               {"tenant", Align::left},
               {"p50 measured"},
               {"simulated"},
               {"error"},
               {"p99 measured"},
               {"simulated"},
               {"error"}});
  for (const planning::PoolScore& score : calibration.scores) {
    table.add_row({score.mix, score.pool, readable(score.measured.p50), readable(score.predicted.p50),
                   error(score.p50_error()), readable(score.measured.p99), readable(score.predicted.p99),
                   error(score.p99_error())});
  }
  text += table.render(palette) + "\n";
  for (const CheckedMode& mode : gpu.checked) {
    text += fmt::format("Under {} the error is {} at the median and {} at worst.\n", to_string(mode.sharing),
                        error(mode.median_error), error(mode.worst_error));
  }
  return text +
         palette.paint(Tone::plain,
                       fmt::format("Wrote {}. Name it as a scenario's `gpu`.", calibration.file)) +
         "\n";
}

Json calibration_json(const Calibration& calibration) {
  const GpuProfile& gpu = calibration.profile;
  Json document = results::new_document("calibration");
  document.update({{"source", "measured"},
                   {"gpu", gpu.name},
                   {"driver", calibration.driver},
                   {"profile", calibration.file},
                   {"slice_us", results::json_us(gpu.slicing.slice)},
                   {"preempt_switch_us", results::json_us(gpu.slicing.preempt_switch)},
                   {"idle_switch_us", results::json_us(gpu.slicing.idle_switch)},
                   {"context_bytes", gpu.context_memory.count},
                   {"warnings", calibration.warnings}});
  for (const CheckedMode& mode : gpu.checked) {
    document["checked"].push_back({{"sharing", to_string(mode.sharing)},
                                   {"median_error", mode.median_error},
                                   {"worst_error", mode.worst_error}});
  }
  const auto latencies = [](const planning::Percentiles& latency) {
    return Json{{"p50", results::json_us(latency.p50)}, {"p99", results::json_us(latency.p99)}};
  };
  for (const planning::PoolScore& score : calibration.scores) {
    document["mixes"].push_back({{"mix", score.mix},
                                 {"tenant", score.pool},
                                 {"measured_us", latencies(score.measured)},
                                 {"simulated_us", latencies(score.predicted)}});
  }
  return document;
}

}  // namespace cotenant::report
