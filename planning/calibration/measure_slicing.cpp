#include <fmt/core.h>

#include <cmath>

#include "base/log.hpp"
#include "base/readable.hpp"
#include "planning/calibration/experiment.hpp"
#include "sim/device/occupancy.hpp"
#include "sim/sharing/time_slicer.hpp"

namespace cotenant::planning::calibration {
namespace {

constexpr Duration busy_kernel = 60ms;

// What two always-busy tenants show.
struct Turns {
  Duration slice{};
  Duration context_switch{};
  Duration loss{};
  sim::StateShares state;
};

// By how much a kernel's stretches add up to more than it computes, for each time that it was preempted.
Duration loss_by_preemption(const Experiment& experiment) {
  Duration ran{};
  int preemptions = 0;
  for (const ExecutionRecord& stretch : experiment.all<ExecutionRecord>()) {
    ran += stretch.end - stretch.begin;
    preemptions += stretch.preempted ? 1 : 0;
  }
  return std::max(0ns, ran - busy_kernel * 2) / std::max(preemptions, 1);
}

Turns busy_pair(const Card& card, const GpuProfile& profile, int blocks, const BlockShape& shape) {
  const Experiment experiment(
      card,
      fmt::format(R"(
name: switching {0} blocks of {1} threads and {2} B
tenants:
  - {{name: busy, replicas: 2, requests: 1,
     request: [kernel: {{block_time: {3}ns, blocks: {0}, threads: {1}, shared_memory: {2}B}}]}})",
                  blocks, shape.threads, shape.shared_memory.count, busy_kernel.count()),
      Detail::execution);
  const analysis::Verdict& verdict = experiment.summary().verdict;
  if (!verdict.slice || !verdict.context_switch) {
    throw EnvironmentError(
        "two busy processes were not time-sliced: is an MPS daemon running, or the slice over 50 ms?");
  }
  const Duration loss = loss_by_preemption(experiment);
  sim::ResidentState resident;
  resident.add(sim::footprint_of(shape, profile.sm), blocks);
  log::debug(fmt::format("slice {}, switch {}, loss {}", readable(*verdict.slice),
                         readable(*verdict.context_switch), readable(loss)));
  return {.slice = *verdict.slice,
          .context_switch = *verdict.context_switch,
          .loss = loss,
          .state = sim::shares_of(resident, profile)};
}

// A timeline's slice begins when the first block is back, but a kernel ends with its last. The more state
// there is to restore, the later that one comes back, and what it loses beyond a light kernel's loss belongs
// to the switch.
Turns for_slowest_block(Turns turns, const Turns& light) {
  turns.slice -= turns.loss - light.loss;
  turns.context_switch += turns.loss - light.loss;
  return turns;
}

void measure_idle_switch(const Card& card, GpuProfile& profile) {
  const Experiment experiment(card, R"(
name: switching between kernels
duration: 100ms
tenants: [{name: loop, replicas: 2, request: [kernel: {block_time: 100us}]}])",
                              Detail::execution);
  const std::optional<Duration> cost = experiment.summary().verdict.context_switch;
  if (!cost) throw EnvironmentError("two processes never waited for each other: is an MPS daemon running?");
  set_measured(profile, "slicing.idle_switch", profile.slicing.idle_switch, *cost);
}

}  // namespace

// Solves the simulator's switch cost (sim/switch_cost.cpp) for its constants, from four kinds of resident
// state.
void measure_slicing(const Card& card, GpuProfile& profile) {
  measure_idle_switch(card, profile);
  SlicingCosts& costs = profile.slicing;
  if (!costs.preempts) return;

  const SmLimits& sm = profile.sm;
  const int sms = profile.sm_count;
  const int half = sm.threads / 2;
  const Bytes half_shared = {sm.shared_memory.count / 2 - sm.reserved_shared_memory.count};
  const Turns light = busy_pair(card, profile, sms, {.threads = 128});
  const Turns threads = for_slowest_block(busy_pair(card, profile, 2 * sms, {.threads = half}), light);
  const Turns both = for_slowest_block(
      busy_pair(card, profile, 2 * sms, {.threads = half, .shared_memory = half_shared}), light);
  const Turns narrow = for_slowest_block(
      busy_pair(card, profile, sms, {.threads = 32, .shared_memory = sm.shared_memory_per_block}), light);

  // Each constant in turn takes up what the others leave unexplained; they are nearly independent, so this
  // settles.
  const auto absorb = [&](Duration& constant, const Turns& turns, double share) {
    const Duration predicted = costs.idle_switch + sim::cost_of_preempting(turns.state, costs).total();
    constant = std::max(0ns, constant + scaled(turns.context_switch - predicted, 1 / share));
  };
  for (int round = 0; round < 50; ++round) {
    costs.preempt_switch = std::max(costs.preempt_switch, costs.idle_switch);
    absorb(costs.preempt_switch, light, 1);
    absorb(costs.full_registers_switch, threads, threads.state.registers);
    absorb(costs.full_shared_memory_switch, both, both.state.shared_memory);
    absorb(costs.one_warp_switch, narrow, narrow.state.shared_memory);
  }
  for (const char* key :
       {"preempt_switch", "full_registers_switch", "full_shared_memory_switch", "one_warp_switch"}) {
    profile.provenance[std::string("slicing.") + key] = Provenance::measured;
  }

  const double restore_share =
      ratio(light.slice - both.slice, std::max<Duration>(1us, both.context_switch - light.context_switch));
  set_measured(profile, "slicing.restore_share", costs.restore_share,
               std::round(std::clamp(restore_share, 0.0, 1.0) * 100) / 100);
  const Duration shortened =
      sim::cost_of_preempting(light.state, costs).restore - sim::cost_of_preempting({}, costs).restore;
  set_measured(profile, "slicing.slice", costs.slice, light.slice + shortened);
  set_measured(profile, "slicing.preempt_loss", costs.preempt_loss, light.loss);
}

}  // namespace cotenant::planning::calibration
