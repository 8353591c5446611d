#include "planning/sizing/modes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "scenario/traced_card.hpp"
#include "workloads/card_change.hpp"

namespace cotenant::planning {
namespace {

class ModeTable {
 public:
  ModeTable(ModeComparison& comparison, SizingQuestion question)
      : comparison_(comparison), question_(std::move(question)) {}

  void fill() {
    const GpuProfile& gpu = *question_.scenario.gpu;
    for (std::size_t index = 0; index < sharing_modes.size(); ++index) {
      const auto sharing = static_cast<Sharing>(index);
      const SharingMode& mode = mode_of(sharing);
      if (most_clients(gpu, mode) == 0) {
        leave_out(sharing, mode.has_server ? "the card has no MPS" : "the card has no MIG");
      } else if (mode.partitions) {
        add_mig_layouts();
      } else if (!mode.takes_turns || (mode.finishes_kernels && !gpu.slicing.preempts)) {
        add(sharing);
      } else if (!mode.finishes_kernels && gpu.slicing.preempts) {
        for (const TimeSlice setting :
             {TimeSlice::standard, TimeSlice::short_slice, TimeSlice::medium_slice, TimeSlice::long_slice}) {
          if (offers(gpu, setting)) add(sharing, setting);
        }
      }
    }
  }

 private:
  static bool offers(const GpuProfile& gpu, TimeSlice setting) {
    const SlicingCosts& costs = gpu.slicing;
    const std::array slices{costs.slice, costs.short_slice, costs.medium_slice, costs.long_slice};
    return slices.at(static_cast<std::size_t>(setting)) > 0s;
  }

  void leave_out(Sharing sharing, std::string reason) {
    const std::string& gpu = question_.scenario.gpu->id;
    const auto same = [&](const LeftOutMode& mode) { return mode.gpu == gpu && mode.reason == reason; };
    if (std::ranges::none_of(comparison_.left_out, same))
      comparison_.left_out.push_back({gpu, sharing, std::move(reason)});
  }

  void add(Sharing sharing, TimeSlice setting = TimeSlice::standard) {
    if (auto reason = unsupported(question_.conditions.platform, sharing, setting))
      return leave_out(sharing, std::move(*reason));
    SizingQuestion question = question_;
    question.scenario.sharing = sharing;
    question.scenario.time_slice = setting;
    for (Tenant& tenant : question.scenario.tenants) {
      if (tenant.isolation > isolation_of(question.conditions.platform, sharing)) {
        return leave_out(
            sharing, fmt::format("{} needs more isolation than {} gives", tenant.name, to_string(sharing)));
      }
      if (!mode_of(sharing).partitions) tenant.mig_profile.clear();
      if (!mode_of(sharing).has_server) tenant.mps_thread_percent.reset();
      tenant.mig_instance.clear();
    }
    try {
      Sizing sizing = size(std::move(question));
      if (sizing.interrupted) throw Interrupted();
      sizing.question.on_progress = {};
      comparison_.modes.push_back({.sizing = std::move(sizing)});
    } catch (const InputError& impossible) {
      leave_out(sharing, impossible.what());
    }
  }

  // One layout for each size of the tenant's own instances; the others get the least that they need.
  void add_mig_layouts() {
    Scenario& scenario = question_.scenario;
    Tenant& sized = scenario.tenants[question_.tenant];
    for (Tenant& tenant : scenario.tenants) {
      if (&tenant == &sized) continue;
      Conditions conditions = question_.conditions;
      if (tenant.slo.latency.empty()) conditions.best_effort = {tenant.name};
      try {
        tenant.mig_profile = smallest_mig_profile(scenario, tenant, conditions).value_or("");
      } catch (const InputError& impossible) {
        return leave_out(Sharing::mig, impossible.what());
      }
      if (tenant.mig_profile.empty())
        return leave_out(Sharing::mig, fmt::format("{} fits on no MIG instance", tenant.name));
    }
    for (const MigProfile& profile : scenario.gpu->mig) {
      sized.mig_profile = profile.name;
      add(Sharing::mig);
    }
  }

  ModeComparison& comparison_;
  SizingQuestion question_;
};

void rank_by_fewest(std::span<ModeSizing> modes) {
  const auto merit = [](const ModeSizing& mode) { return merit_of(mode.sizing); };
  const auto best = std::ranges::max_element(modes, {}, merit);
  if (best == modes.end() || !best->sizing.answer) return;
  const bool are_several = std::ranges::count(modes, merit(*best), merit) > 1;
  for (ModeSizing& mode : modes) {
    mode.best = merit(mode) == merit(*best);
    mode.tied = mode.best && are_several;
  }
}

void rank_by_most(std::span<ModeSizing> modes) {
  const auto amount = [](const ModeSizing& mode) { return mode.sizing.amount_at(mode.sizing.answer); };
  const auto best = std::ranges::max_element(modes, {}, amount);
  if (best == modes.end() || amount(*best) == 0) return;
  const double least_of_best = best->sizing.amount_at(best->sizing.cautious);
  for (ModeSizing& mode : modes) {
    mode.best = amount(mode) == amount(*best);
    if (&mode == &*best || !mode.sizing.hopeful) continue;
    // A wide interval says that little is known, and not that two answers are alike.
    constexpr double alike = 0.9;
    mode.tied =
        amount(mode) >= alike * amount(*best) && mode.sizing.amount_at(mode.sizing.hopeful) >= least_of_best;
    best->tied = best->tied || mode.tied;
  }
}

// Returns what the user should know of it.
std::vector<std::string> move_to(const ComparedGpu& gpu, Scenario& scenario) {
  const auto present = std::exchange(scenario.gpu, gpu.profile);
  for (Tenant& tenant : scenario.tenants) workloads::apply_memory_share(tenant, *gpu.profile);
  std::vector<std::string> notes = workloads::notes_on(workloads::move_to_card(
      scenario.tenants, {.gpu = gpu.profile,
                         .slowdown = gpu.slowdown,
                         .present_gpu = present,
                         .slowdown_example = fmt::format("--against {}=2.5", gpu.profile->id)}));
  const auto has_written_steps = [](const Tenant& tenant) { return !is_traced(tenant) && !tenant.llm; };
  if (!gpu.slowdown && !is_same_model(gpu.profile->name, present->name) &&
      std::ranges::any_of(scenario.tenants, has_written_steps)) {
    notes.push_back(
        fmt::format("a block takes its written time on {0} as on {1}; for kernels that take twice as long, "
                    "say --against {0}=2",
                    gpu.profile->id, present->id));
  }
  if (gpu.slowdown.value_or(1) != 1 && std::ranges::any_of(scenario.tenants, has_engine)) {
    notes.push_back(
        fmt::format("the slowdown does not apply to LLM servers, whose steps follow from the speed of {}",
                    gpu.profile->id));
  }
  return notes;
}

void warn_of_start_failures(const SizingQuestion& question, std::vector<std::string>& warnings) {
  Scenario whole_card = question.scenario;
  whole_card.sharing = Sharing::time_slicing;
  for (const Tenant& tenant : question.scenario.tenants) {
    if (const auto miss = start_failure(whole_card, tenant, question.conditions))
      warnings.push_back(fmt::format("on {}, {}", whole_card.gpu->id, miss->reason));
  }
}

}  // namespace

std::pair<int, double> merit_of(const Sizing& sizing) {
  if (!sizing.answer) return {0, 0};
  if (!sizing.question.seeks_fewest()) return {1, sizing.amount_at(sizing.answer)};
  return {sizing.within_margin() ? 2 : 1, -sizing.amount_at(sizing.recommended())};
}

void check_comparable(Scenario scenario, const ComparedGpu& gpu) {
  move_to(gpu, scenario);
}

ModeComparison compare_modes(const SizingQuestion& question, const std::vector<ComparedGpu>& gpus,
                             const std::function<void(double)>& on_progress) {
  ModeComparison comparison;
  constexpr std::size_t modes_without_mig = 6;
  double expected = 0;
  for (const ComparedGpu& gpu : gpus)
    expected += static_cast<double>(modes_without_mig + gpu.profile->mig.size());
  for (const ComparedGpu& gpu : gpus) {
    SizingQuestion on_gpu = question;
    std::ranges::move(move_to(gpu, on_gpu.scenario), std::back_inserter(comparison.warnings));
    warn_of_start_failures(on_gpu, comparison.warnings);
    on_gpu.on_progress = [&](double done) {
      on_progress((static_cast<double>(comparison.modes.size()) + done) / expected);
    };
    const std::size_t first = comparison.modes.size();
    try {
      ModeTable(comparison, std::move(on_gpu)).fill();
    } catch (const Interrupted&) {
      comparison.interrupted = true;
      break;
    }
    const std::span modes = std::span(comparison.modes).subspan(first);
    for (ModeSizing& mode : modes) mode.slowdown = gpu.slowdown;
    question.seeks_fewest() ? rank_by_fewest(modes) : rank_by_most(modes);
  }
  return comparison;
}

}  // namespace cotenant::planning
