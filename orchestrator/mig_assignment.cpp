#include "orchestrator/mig_assignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <map>
#include <sstream>

#include "worker/errors.hpp"

namespace cotenant {
namespace {

// Each entry is a card's number, or the beginning of a card's or an instance's UUID. As in CUDA, the list
// ends at the first that names nothing.
std::vector<CardState> visible_cards(const std::vector<CardState>& cards, const char* visible) {
  std::vector<CardState> shown;
  std::istringstream entries(visible);
  for (std::string entry; std::getline(entries, entry, ',') && !entry.empty();) {
    bool named = false;
    for (std::size_t index = 0; index < cards.size() && !named; ++index) {
      const bool whole = entry == std::to_string(index) || boost::istarts_with(cards[index].uuid, entry);
      CardState card = cards[index];
      std::erase_if(card.mig, [&](const MigInstance& instance) {
        return !whole && !boost::istarts_with(instance.uuid, entry);
      });
      named = whole || !card.mig.empty();
      if (!named) continue;
      const auto known = std::ranges::find(shown, card.uuid, &CardState::uuid);
      if (known == shown.end()) {
        shown.push_back(card);
      } else if (std::ranges::find(known->mig, entry, &MigInstance::uuid) == known->mig.end() && !whole) {
        known->mig.push_back(card.mig.front());
      }
    }
    if (!named) break;
  }
  return shown;
}

}  // namespace

CardState mig_card(std::vector<CardState> cards, const GpuChoice& choice, const char* visible) {
  if (visible != nullptr) cards = visible_cards(cards, visible);
  for (int ordinal = 0; ordinal < std::ssize(cards); ++ordinal) {
    const CardState& card = cards[ordinal];
    if (choice.uuid.empty() ? ordinal != choice.ordinal : !boost::istarts_with(card.uuid, choice.uuid))
      continue;
    if (!card.mig.empty()) return card;
    throw UnsupportedError(
        fmt::format("sharing: mig needs MIG instances, and the {} has none. An administrator can make them "
                    "with `nvidia-smi mig`; cotenant never does",
                    card.name));
  }
  throw UnsupportedError(
      "sharing: mig needs a GPU with MIG instances, and the NVIDIA driver shows no such GPU. See `nvidia-smi "
      "-L`");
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
      throw UnsupportedError(fmt::format("no MIG instance of profile {} is left for {}. The {} has:{}",
                                         tenant.mig_profile, label_of(scenario, replica), card.name, all));
    }
    assigned.push_back(match->uuid);
    if (!tenant.mig_instance.empty()) by_label[tenant.mig_instance] = match->uuid;
    unused.erase(match);
  }
  return assigned;
}

}  // namespace cotenant
