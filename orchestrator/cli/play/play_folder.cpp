#include "orchestrator/cli/play/play_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/atomic_file.hpp"
#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "orchestrator/cli/delivery.hpp"
#include "orchestrator/cli/formats.hpp"
#include "orchestrator/cli/play/result_files.hpp"
#include "report/text/behaviours.hpp"
#include "scenario/yaml/words.hpp"
#include "sim/simulate.hpp"
#include "worker/errors.hpp"

namespace cotenant::cli {
namespace {

namespace fs = std::filesystem;

// A profile or a fleet may lie beside the scenarios.
bool is_of_another_format(const fs::path& file) {
  const yaml::Value document = yaml::Value::from_file(file);
  const auto marked = std::ranges::find_if(formats(), [&](const Format& format) {
    return std::ranges::any_of(format.marks,
                               [&](const std::string& mark) { return document.find(mark).has_value(); });
  });
  return marked != formats().end() && marked->name != "scenario";
}

std::vector<Scenario> scenarios_in(const std::string& folder, const Overrides& overrides) {
  std::error_code error;
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string ending = yaml::folded(entry.path().extension().string());
    const bool hidden = entry.path().filename().string().starts_with('.');
    if ((ending == ".yaml" || ending == ".yml") && !hidden && !is_folder(entry.path()))
      files.insert(entry.path());
  }
  if (error) throw InputError({.file = folder}, "cannot be read: " + error.message());
  std::vector<Scenario> scenarios;
  for (const fs::path& file : files) {
    if (!is_of_another_format(file)) scenarios.push_back(load_scenario(file.string(), overrides));
  }
  if (scenarios.empty())
    throw InputError({.file = folder}, "holds no scenario; they are its files that end in .yaml or .yml");
  return scenarios;
}

// Empty where it can be tested. What a profile cannot play is the file's fault, unless the command line chose
// it.
std::string why_untestable(const Scenario& scenario, const std::optional<Platform>& card,
                           const Overrides& overrides) {
  const bool has_slo =
      std::ranges::any_of(scenario.tenants, [](const Tenant& tenant) { return !tenant.slo.empty(); });
  if (!scenario.expect && !has_slo) return "it has no `expect` block and no SLO";
  const GpuProfile* profile = scenario.gpu.get();
  if (!card && profile == nullptr) return "it names no `gpu` to simulate; add one, or give --gpu";
  if (scenario.expect) {
    std::string reason = scenario.expect->why_all_skipped(
        card ? *card : Platform{profile->name, profile->generation, profile->sm_count, profile});
    if (!reason.empty() && !has_slo) return reason;
  }
  try {
    if (!card) sim::check(scenario);
  } catch (const InputError& refusal) {
    if (!overrides.gpu && !overrides.sharing) throw;
    return refusal.what();
  }
  return "";
}

// Under --out each scenario has a folder with the name of its file.
OutputOptions output_for(const Scenario& scenario, OutputOptions output) {
  if (output.out) output.out = fs::path(*output.out) / scenario.file.stem();
  return output;
}

void check_result_folders(const std::vector<Scenario>& scenarios, const OutputOptions& output) {
  std::set<std::string> taken;
  for (const Scenario& scenario : scenarios) {
    const std::string folder = *output_for(scenario, output).out;
    if (!taken.insert(folder).second) {
      throw InputError({.file = scenario.file},
                       fmt::format("another scenario's result goes to {} too; rename one of them", folder));
    }
    ResultFiles::check(folder);
  }
}

report::Behaviour test_behaviour(const Scenario& scenario, std::string obstacle, const OutputOptions& output,
                                 const FolderPlayer& player) {
  const std::string file = scenario.file.filename();
  try {
    const Producer produce = [&](NameTable& names, Sink& sink) {
      return player.produce(scenario, names, sink);
    };
    if (obstacle.empty())
      return report::behaviour_from(file, play(scenario, output_for(scenario, output), produce,
                                               player.tracing ? player.tracing(scenario) : std::nullopt));
  } catch (const UnsupportedError& refusal) {
    obstacle = refusal.what();
  } catch (const Error& error) {
    if (error.code() != ExitCode::interrupted) throw;
  }
  return {.file = file, .name = scenario.name, .reason = obstacle};
}

}  // namespace

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

ExitCode play_folder(const std::string& folder, const Overrides& overrides, const OutputOptions& output,
                     const FolderPlayer& player) {
  const std::vector<Scenario> scenarios = scenarios_in(folder, overrides);
  const std::optional<Platform> card = player.real_card ? std::optional(player.real_card()) : std::nullopt;
  std::vector<std::string> obstacles;
  std::size_t file_width = 0;
  for (const Scenario& scenario : scenarios) {
    obstacles.push_back(why_untestable(scenario, card, overrides));
    file_width = std::max(file_width, scenario.file.filename().string().size());
  }

  catch_interrupts();
  std::optional<report::OutputFolder> results;
  if (output.out) {
    results.emplace(*output.out, report::behaviours_kind, std::vector<std::string_view>{});
    check_result_folders(scenarios, output);
  }
  const report::Palette palette = report::Palette::of_standard_output();
  std::vector<report::Behaviour> behaviours;
  std::set<std::string> warned;
  for (std::size_t index = 0; index < scenarios.size(); ++index) {
    report::Behaviour behaviour = test_behaviour(scenarios[index], obstacles[index], output, player);
    if (interrupt_flag()) break;  // Half a run shows nothing either way.
    for (const std::string& warning : behaviour.warnings) {
      if (warned.insert(warning).second) log::warning(behaviour.file + ": " + warning);
    }
    if (!output.json) report::print_output(report::behaviour_line(behaviour, file_width, palette));
    behaviours.push_back(std::move(behaviour));
  }

  const bool interrupted = interrupt_flag();
  const std::string document =
      report::behaviours_document(behaviours, card ? Source::measured : Source::simulated, interrupted);
  const auto write_files = [&] {
    if (!results) return;
    write_file(results->draft(results::summary_file), document);
    results->commit();
  };
  deliver(write_files, output.json ? document : report::behaviours_footer(behaviours, interrupted, palette));
  if (interrupted) return ExitCode::interrupted;
  const bool differs =
      std::ranges::count(behaviours, report::Behaviour::Finding::differs, &report::Behaviour::finding) > 0;
  return differs ? ExitCode::missed : ExitCode::ok;
}

}  // namespace cotenant::cli
