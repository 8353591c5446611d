#include "planning/fleet/mix_judge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/readable.hpp"
#include "planning/fleet/read_fleet.hpp"
#include "planning/slots.hpp"
#include "planning/trial/model_error.hpp"
#include "workloads/demand.hpp"

namespace cotenant::planning {
namespace {

constexpr Effort glance{.seeds = 2,
                        .fewest_seeds = 1,
                        .refinements = 0,
                        .launches = 2e6,
                        .thoroughness = 0.2,
                        .searches_arrangements = false};
constexpr Effort full{.seeds = 6, .refinements = 1, .launches = 4e7};
constexpr Effort deep{.seeds = 10, .refinements = 0, .launches = 8e7, .thoroughness = 4};

bool passes(const Trial& trial, Margin margin) {
  return margin == Margin::cautious ? trial.surely_fits() : trial.fits();
}

bool lists(const std::vector<std::string>& list, const std::string& name) {
  return std::ranges::find(list, name) != list.end();
}

// The entry for `key`, made outside the lock if there is none. Entries of a map stay where they are.
template <typename Map, typename Make>
const typename Map::mapped_type& cached(Map& map, std::mutex& mutex, const typename Map::key_type& key,
                                        Make make) {
  {
    const std::scoped_lock lock(mutex);
    if (const auto known = map.find(key); known != map.end()) return known->second;
  }
  auto made = make();
  const std::scoped_lock lock(mutex);
  return map.emplace(key, std::move(made)).first->second;
}

}  // namespace

MixJudge::MixJudge(const Fleet& fleet) : fleet_(&fleet) {
  const double growth = 1 + fleet.spare.demand_percent / 100;
  for (const GpuType& type : fleet.types) {
    for (Tenant& tenant : tenants_.emplace_back(tenants_on(fleet, type))) {
      if (growth > 1) tenant.arrivals = workloads::faster(tenant.arrivals, growth);
      if (tenant.slo.throughput_per_second) *tenant.slo.throughput_per_second *= growth;
      if (!type.mode().has_server) tenant.mps_thread_percent.reset();
    }
  }
}

Tenant MixJudge::whole_service(int type, Share share) const {
  Tenant tenant = tenants_[type][share.service];
  if (fleet_->services[share.service].divides_demand)
    return workloads::divided(std::move(tenant), share.replicas);
  tenant.replicas = share.replicas;
  return tenant;
}

std::optional<Tenant> MixJudge::tenant_of(int type, Share share) {
  Tenant tenant = whole_service(type, share);
  if (fleet_->types[type].mode().partitions) {
    const auto& profile = cached(mig_profiles_, mutex_, {type, {share.service, share.replicas}}, [&] {
      return smallest_mig_profile(scenario_for(type), tenant, conditions_for(Depth::full));
    });
    if (!profile) return std::nullopt;
    tenant.mig_profile = *profile;
  }
  return workloads::part_of(std::move(tenant), share.count);
}

Footprint MixJudge::footprint(int type, Share share) const {
  const Footprint& all = cached(footprints_, mutex_, {type, {share.service, share.replicas}}, [&] {
    return footprint_of(whole_service(type, share), fleet_->types[type], fleet_->run);
  });
  const double part = static_cast<double>(share.count) / share.replicas;
  return {all.time * part, all.memory * part, all.clients * part};
}

Scenario MixJudge::scenario_for(int type) const {
  Scenario scenario = fleet_->run;
  scenario.warnings.clear();
  scenario.gpu = fleet_->types[type].profile;
  scenario.sharing = fleet_->types[type].sharing;
  scenario.time_slice = fleet_->types[type].time_slice;
  return scenario;
}

int MixJudge::slots_of(const Node& node) const {
  return slots_for(counts_of(node.mix), fleet_->types[node.type].gpus_in_a_node());
}

std::size_t MixJudge::mixes_simulated() const {
  const std::scoped_lock lock(mutex_);
  return trials_.size();
}

Conditions MixJudge::conditions_for(Depth depth) const {
  Conditions conditions{.platform = fleet_->platform,
                        .headroom = fleet_->headroom_percent / 100,
                        .effort = std::array{glance, full, deep}.at(static_cast<std::size_t>(depth))};
  conditions.split_count = fleet_->split_count;
  conditions.effort.threads = threads_;
  return conditions;
}

std::optional<std::vector<Mix>> MixJudge::gpu_mixes(const Node& node) const {
  const GpuType& type = fleet_->types[node.type];
  std::vector<int> counts = counts_of(node.mix);
  if (type.mode().partitions) {
    // All GPUs of a node get the same layout.
    for (int& count : counts) count = (count + type.gpus_in_a_node() - 1) / type.gpus_in_a_node();
    return {{recounted(node.mix, counts)}};
  }
  const auto admitted = admitted_mixes(counts, type.gpus_in_a_node());
  if (!admitted) return std::nullopt;
  std::vector<Mix> mixes;
  for (const std::vector<int>& mix : *admitted) mixes.push_back(recounted(node.mix, mix));
  return mixes;
}

std::optional<Miss> MixJudge::broken_rule(int type, const Mix& mix) const {
  for (const Share& share : mix) {
    const Service& service = fleet_->services[share.service];
    const auto broken = [&](std::string_view rule) {
      return Miss{Limit::clients, service.tenant.name,
                  fmt::format("`{}` of {} forbids it", rule, service.tenant.name)};
    };
    if (!service.may_use(fleet_->types[type])) return broken("gpus");
    for (const Share& other : mix) {
      if (&other == &share && share.count == 1) continue;
      if (service.keep_alone) return broken("keep_alone");
      if (lists(service.keep_apart, fleet_->services[other.service].tenant.name)) return broken("keep_apart");
    }
  }
  return std::nullopt;
}

std::optional<Miss> MixJudge::lack_of_room(int type, const Mix& mix) const {
  Footprint total;
  for (const Share& share : mix) total += footprint(type, share);
  // Its trial tells what it lacks.
  const bool lone_engine =
      mix.size() == 1 && mix.front().count == 1 && has_engine(tenants_[type][mix.front().service]);
  if (total.memory > 1 && !lone_engine) {
    const Bytes card = fleet_->types[type].profile->memory;
    const Bytes lacking{static_cast<std::int64_t>((total.memory - 1) * static_cast<double>(card.count))};
    return Miss{Limit::memory, "",
                fmt::format("there is not enough memory: {} more than the GPU's {} is needed",
                            readable(lacking), readable(card))};
  }
  if (total.time > 1) {
    return Miss{Limit::throughput, "",
                fmt::format("there is more work than the GPU has time for: {:.0f}% of it", 100 * total.time)};
  }
  return std::nullopt;
}

std::optional<Miss> MixJudge::obstacle(const Node& node, const std::optional<std::vector<Mix>>& mixes) const {
  if (!mixes) return Miss{Limit::clients, "", "the node's slots admit too many mixes to simulate"};
  // Pods ask for a MIG instance by its size, and may get it on any GPU of the node.
  if (fleet_->types[node.type].mode().partitions) {
    if (auto miss = broken_rule(node.type, node.mix)) return miss;
  }
  for (const Mix& mix : *mixes) {
    if (auto miss = broken_rule(node.type, mix)) return miss;
    if (auto miss = lack_of_room(node.type, mix)) return miss;
  }
  return std::nullopt;
}

std::optional<Miss> MixJudge::start_failure_on(int type, const Tenant& tenant) const {
  return start_failure(scenario_for(type), tenant, conditions_for(Depth::full));
}

MemoryDivision MixJudge::division_of(const Node& node, const std::vector<Mix>& mixes) {
  const auto is_engine = [&](const Share& share) { return has_engine(tenants_[node.type][share.service]); };
  MemoryDivision division;
  for (const Mix& mix : mixes) {
    if (std::ranges::none_of(mix, is_engine)) continue;
    Scenario scenario = scenario_for(node.type);
    for (const Share& share : mix) scenario.tenants.push_back(*tenant_of(node.type, share));
    division.also_hold(memory_division(scenario, conditions_for(Depth::full), slots_of(node)));
  }
  return division;
}

MemoryDivision MixJudge::common_division(const Node& node, const std::vector<Mix>& mixes) {
  return mixes.size() > 1 ? division_of(node, mixes) : MemoryDivision{};
}

void MixJudge::excuse(int service, std::vector<std::optional<int>> replicas) {
  const std::scoped_lock lock(mutex_);
  excused_[service] = std::move(replicas);
}

Margin MixJudge::margin_for(int type, const Mix& mix, Margin asked) const {
  if (replicas_in(mix) > 1 && !fleet_->types[type].mode().partitions) return asked;
  const std::scoped_lock lock(mutex_);
  const auto is_excused = [&](const Share& share) {
    const auto excused = excused_.find(share.service);
    return excused != excused_.end() && share.replicas >= excused->second[type].value_or(share.replicas + 1);
  };
  return std::ranges::all_of(mix, is_excused) ? Margin::optimistic : asked;
}

const Trial& MixJudge::deciding_trial(const Node& node, const Mix& mix, const EngineShares& shares,
                                      Margin margin, Depth most) {
  margin = margin_for(node.type, mix, margin);
  const Judged& judged = gpu_trial(node.type, mix, slots_of(node), shares, Depth::full, margin);
  if (most != Depth::deep || !judged.trial.fits() || passes(judged.trial, margin)) return judged.trial;
  const double usable = 1 - fleet_->headroom_percent / 100;
  for (std::size_t index = 0; index < mix.size(); ++index) {
    const Tenant tenant = *tenant_of(node.type, mix[index]);
    if (strain_of(tenant, judged.trial.tenants[index], usable, judged.errors[index]).worst() > 1)
      return judged.trial;
  }
  return gpu_trial(node.type, mix, slots_of(node), shares, Depth::deep, margin).trial;
}

bool MixJudge::fits(const Node& node, Margin margin, Depth most) {
  const auto mixes = gpu_mixes(node);
  if (obstacle(node, mixes)) return false;
  const MemoryDivision division = common_division(node, *mixes);
  return !division.miss && std::ranges::all_of(*mixes, [&](const Mix& mix) {
    return passes(deciding_trial(node, mix, division.shares, margin, most),
                  margin_for(node.type, mix, margin));
  });
}

std::vector<Strain> MixJudge::strains_of(const Node& node, Depth depth, Margin margin) {
  // A glance has no interval to speak of, and a full trial's is about this wide.
  constexpr double usual_spread = 1.06;
  const auto mixes = gpu_mixes(node);
  if (obstacle(node, mixes)) return {};
  const MemoryDivision division = common_division(node, *mixes);
  if (division.miss) return {};
  const double usable = 1 - fleet_->headroom_percent / 100;
  std::vector<Strain> strains(node.mix.size());
  for (const Mix& mix : *mixes) {
    const auto& [trial, errors] = gpu_trial(node.type, mix, slots_of(node), division.shares, depth, margin);
    if (trial.miss && (trial.miss->limit == Limit::memory || trial.miss->limit == Limit::clients)) return {};
    if (trial.tenants.empty()) return {};
    for (std::size_t index = 0; index < mix.size(); ++index) {
      const Tenant tenant = *tenant_of(node.type, mix[index]);
      const TenantTrial& outcome = trial.tenants[index];
      Strain strain = strain_of(tenant, outcome, usable,
                                margin == Margin::cautious ? errors[index] : analysis::ErrorShares{});
      if (margin == Margin::cautious)
        strain.latency = depth == Depth::glance
                             ? strain.latency * usual_spread
                             : std::max(strain.latency, strain_at_the_bad_end(outcome, usable));
      Strain& worst =
          strains[std::ranges::find(node.mix, mix[index].service, &Share::service) - node.mix.begin()];
      worst = {std::max(worst.latency, strain.latency), std::max(worst.pace, strain.pace)};
    }
  }
  return strains;
}

Trial MixJudge::trial_of(const Node& node, Margin margin) {
  const auto mixes = gpu_mixes(node);
  if (auto miss = obstacle(node, mixes)) return {.miss = std::move(miss)};
  const MemoryDivision division = common_division(node, *mixes);
  if (division.miss) return {.miss = division.miss};
  std::optional<Trial> worst;
  for (const Mix& mix : *mixes) {
    const Trial& trial = deciding_trial(node, mix, division.shares, margin, Depth::deep);
    if (!trial.fits()) return trial;
    worst = worst ? worst_of_mixes(std::move(*worst), trial) : trial;
  }
  return std::move(*worst);
}

Scenario MixJudge::worst_gpu_of(const Node& node) {
  const std::optional<std::vector<Mix>> mixes = gpu_mixes(node);
  if (!mixes) throw InputError(obstacle(node, mixes)->reason);
  for (const Share& share : node.mix) {
    if (!tenant_of(node.type, share))
      throw InputError(
          fmt::format("{} fits on no MIG instance", fleet_->services[share.service].tenant.name));
  }
  const EngineShares shares = common_division(node, *mixes).shares;
  const auto pressure = [&](const Mix& mix) {
    return gpu_trial(node.type, mix, slots_of(node), shares, Depth::full, Margin::optimistic).trial.pressure;
  };
  Scenario scenario = scenario_for(node.type);
  for (const Share& share : *std::ranges::max_element(*mixes, {}, pressure))
    scenario.tenants.push_back(*tenant_of(node.type, share));
  state_shares(scenario, shares);
  configure(scenario, conditions_for(Depth::full), slots_of(node));
  return scenario;
}

const MixJudge::Judged& MixJudge::gpu_trial(int type, const Mix& mix, int slots, const EngineShares& shares,
                                            Depth depth, Margin margin) {
  if (margin == Margin::optimistic) {
    // A cautious trial is the same, unless it ended early.
    const std::scoped_lock lock(mutex_);
    const auto cautious = trials_.find({type, mix, slots, shares, depth, Margin::cautious});
    if (cautious != trials_.end() && (depth == Depth::glance || cautious->second.trial.surely_fits()))
      return cautious->second;
  }
  return cached(trials_, mutex_, {type, mix, slots, shares, depth, margin},
                [&] { return simulate(type, mix, slots, shares, depth, margin); });
}

MixJudge::Judged MixJudge::simulate(int type, const Mix& mix, int slots, const EngineShares& shares,
                                    Depth depth, Margin margin) {
  try {
    Scenario scenario = scenario_for(type);
    for (const Share& share : mix) {
      std::optional<Tenant> tenant = tenant_of(type, share);
      const std::string& name = fleet_->services[share.service].tenant.name;
      if (!tenant) {
        return {{.miss = start_failure_on(type, tenants_[type][share.service])
                             .value_or(Miss{Limit::latency, name,
                                            fmt::format("{} fits on no MIG instance", name)})}};
      }
      scenario.tenants.push_back(std::move(*tenant));
    }
    state_shares(scenario, shares);
    if (depth == Depth::glance && is_steady(scenario)) scenario = lengthened(std::move(scenario), 0.25);
    Conditions conditions = conditions_for(depth);
    conditions.effort.ends_once_unsure = margin == Margin::cautious;
    // One that is too close to call is not sure either way.
    if (margin == Margin::cautious) conditions.effort.refinements = 0;
    Judged judged{try_gpu(scenario, conditions, slots)};
    for (const Tenant& tenant : scenario.tenants)
      judged.errors.push_back(model_error_of(scenario, tenant).relative);
    return judged;
  } catch (const InputError& impossible) {
    // Another type of GPU may be able to.
    return {{.miss = Miss{Limit::clients, "", impossible.what()}}};
  }
}

}  // namespace cotenant::planning
