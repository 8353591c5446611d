#include "planning/fleet/change/repartition.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cotenant::planning {
namespace {

// The smallest instance for the share, if the one that it has is too small, or is not known to the profile.
std::optional<std::string> larger_instance_for(const Placed& present, const Share& share, MixJudge& judge) {
  const std::vector<MigProfile>& profiles = judge.fleet().types[present.node.type].profile->mig;
  const std::optional<Tenant> tenant = judge.tenant_of(present.node.type, share);
  const auto given = present.instances.find(share.service);
  if (!tenant || tenant->mig_profile.empty() || given == present.instances.end()) return std::nullopt;
  const auto has = std::ranges::find(profiles, given->second, &MigProfile::name);
  const auto needs = std::ranges::find(profiles, tenant->mig_profile, &MigProfile::name);
  const bool suffices = has != profiles.end() && has->sms >= needs->sms && has->memory >= needs->memory;
  return suffices ? std::nullopt : std::optional(tenant->mig_profile);
}

bool keeps_its_instances(const Placed& planned, const Placed& present, MixJudge& judge) {
  return replicas_in(planned.node.mix) == replicas_in(present.node.mix) &&
         std::ranges::all_of(planned.node.mix, [&](const Share& share) {
           return share.count == count_in(present.node.mix, share.service) &&
                  !larger_instance_for(present, share, judge);
         });
}

}  // namespace

std::vector<Fault> outgrown_instances(const Placed& present, MixJudge& judge) {
  std::vector<Fault> faults;
  for (const Share& share : present.node.mix) {
    const std::optional<std::string> needed = larger_instance_for(present, share, judge);
    if (!needed) continue;
    faults.push_back({present.site.name, fmt::format("{} needs a MIG instance of {}, and has one of {}",
                                                     judge.fleet().services[share.service].tenant.name,
                                                     *needed, present.instances.at(share.service))});
  }
  return faults;
}

std::set<std::string> keep_instances(Layout& planned, const Layout& present,
                                     const std::vector<Move>& retirements, MixJudge& judge) {
  std::set<std::string> repartitioned;
  for (Placed& placed : planned) {
    placed.instances.clear();
    const std::string& name = placed.site.name;
    const auto before = std::ranges::find(present, name, [](const Placed& each) { return each.site.name; });
    if (before == present.end() || !judge.fleet().types[placed.node.type].mode().partitions) continue;
    const bool loses_a_service = std::ranges::count(retirements, std::optional(name), &Move::from) > 0;
    if (!loses_a_service && keeps_its_instances(placed, *before, judge)) {
      placed.instances = before->instances;
    } else {
      repartitioned.insert(name);
    }
  }
  return repartitioned;
}

}  // namespace cotenant::planning
