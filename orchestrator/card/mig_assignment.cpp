#include "orchestrator/card/mig_assignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <map>

#include "orchestrator/card/visible_devices.hpp"
#include "worker/errors.hpp"

namespace cotenant {

CardState mig_card(const std::vector<CardState>& all, const GpuChoice& choice, const char* visible) {
  const std::vector<CardState> cards = visible_cards(all, visible);
  for (int ordinal = 0; ordinal < std::ssize(cards); ++ordinal) {
    const CardState& card = cards[ordinal];
    if (choice.uuid.empty() ? ordinal != choice.ordinal : !boost::istarts_with(card.uuid, choice.uuid))
      continue;
    if (!card.mig.empty() && !card.name.empty()) return card;
    if (!card.mig_known || card.name.empty()) {
      throw EnvironmentError(
          "sharing: mig needs the GPU's MIG instances, and the NVIDIA driver (NVML) fails to list them. See "
          "whether `nvidia-smi -L` works");
    }
    throw UnsupportedError(
        fmt::format("sharing: mig needs MIG instances, and the {} has none. An administrator can make them "
                    "with `nvidia-smi mig`; cotenant never does",
                    card.name));
  }
  throw UnsupportedError(
      fmt::format("sharing: mig needs a GPU with MIG instances, and the NVIDIA driver shows no such GPU{}. "
                  "See `nvidia-smi -L`",
                  visible == nullptr ? "" : " within CUDA_VISIBLE_DEVICES"));
}

std::vector<std::string> assign_mig_instances(const Scenario& scenario, const CardState& card) {
  std::vector<MigInstance> unused = card.mig;
  std::map<std::string, std::string> by_label;
  std::vector<std::string> assigned;
  for (const Replica replica : replicas_of(scenario)) {
    const Tenant& tenant = scenario.tenants[replica.tenant];
    if (const auto shared = by_label.find(tenant.mig_instance); shared != by_label.end()) {
      assigned.push_back(shared->second);
      continue;
    }
    const auto match = std::ranges::find(unused, tenant.mig_profile, &MigInstance::profile);
    if (match == unused.end()) {
      std::string all;
      for (const MigInstance& instance : card.mig) all += " " + instance.profile;
      throw UnsupportedError(fmt::format("no MIG instance of profile {} is left for {}. The {} has:{}{}",
                                         tenant.mig_profile, label_of(scenario, replica), card.name, all,
                                         card.mig_known ? "" : ", and more that the driver fails to list"));
    }
    assigned.push_back(match->uuid);
    if (!tenant.mig_instance.empty()) by_label[tenant.mig_instance] = match->uuid;
    unused.erase(match);
  }
  return assigned;
}

}  // namespace cotenant
