#include "analysis/roster.hpp"

#include <map>

namespace cotenant::analysis {

Roster::Roster(const Scenario& scenario) : tenants_(scenario.tenants.size()) {
  std::map<std::pair<std::string, std::size_t>, std::size_t> mig_instances;
  for (const Replica replica : replicas_of(scenario)) {
    const Tenant& tenant = scenario.tenants[replica.tenant];
    Place place{.tenant = replica.tenant,
                .first_instance = instances_,
                .instances = static_cast<std::size_t>(tenant.instances)};
    if (scenario.mode().partitions) {
      const std::size_t owner = tenant.mig_instance.empty() ? places_.size() : 0;
      place.partition =
          mig_instances.try_emplace({tenant.mig_instance, owner}, mig_instances.size()).first->second;
      partitions_ = mig_instances.size();
    }
    instances_ += place.instances;
    places_.push_back(place);
  }
}

}  // namespace cotenant::analysis
