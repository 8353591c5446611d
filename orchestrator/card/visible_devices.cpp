#include "orchestrator/card/visible_devices.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <sstream>

namespace cotenant {
namespace {

std::vector<std::string> entries_of(const char* visible) {
  std::vector<std::string> entries;
  std::istringstream list(visible == nullptr ? "" : visible);
  for (std::string entry; std::getline(list, entry, ',') && !entry.empty();) entries.push_back(entry);
  return entries;
}

// An entry is a card's number, or the beginning of the UUID of a card or of one of its instances.
std::vector<CardState> cards_matching(const std::vector<CardState>& cards, const std::string& entry) {
  std::vector<CardState> matches;
  for (std::size_t index = 0; index < cards.size(); ++index) {
    const CardState& card = cards[index];
    if (entry == std::to_string(index) || boost::istarts_with(card.uuid, entry)) matches.push_back(card);
    for (const MigInstance& instance : card.mig) {
      if (boost::istarts_with(instance.uuid, entry)) matches.emplace_back(card).mig = {instance};
    }
  }
  return matches;
}

void show(std::vector<CardState>& shown, const CardState& card) {
  const auto known = std::ranges::find(shown, card.uuid, &CardState::uuid);
  if (known == shown.end()) return shown.push_back(card);
  for (const MigInstance& instance : card.mig) {
    if (std::ranges::count(known->mig, instance.uuid, &MigInstance::uuid) == 0)
      known->mig.push_back(instance);
  }
}

}  // namespace

std::vector<CardState> visible_cards(const std::vector<CardState>& cards, const char* visible) {
  if (visible == nullptr) return cards;
  std::vector<CardState> shown;
  for (const std::string& entry : entries_of(visible)) {
    const std::vector<CardState> matches = cards_matching(cards, entry);
    // As in CUDA, the list ends at the first entry that does not name exactly one device.
    if (matches.size() != 1) break;
    show(shown, matches.front());
  }
  return shown;
}

std::string only_visible(const GpuFacts& gpu, const char* visible) {
  const std::vector<std::string> entries = entries_of(visible);
  const std::string entry =
      gpu.ordinal < std::ssize(entries) ? entries[gpu.ordinal] : std::to_string(gpu.ordinal);
  // No "GPU-" UUID names a MIG instance, and its card's could lead to somebody else's instance.
  const bool is_instance = entry.starts_with("MIG-") || boost::contains(gpu.name.text(), " MIG ");
  return is_instance ? entry : gpu.uuid.text();
}

}  // namespace cotenant
