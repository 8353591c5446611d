#include "planning/fleet/change/moves.hpp"

#include <algorithm>
#include <map>

namespace cotenant::planning {
namespace {

// A node on the way from its present mix to its planned one.
struct Station {
  Node now;
  Mix planned;
  int most_replicas = 0;  // It has slots for what it holds before or after.
  bool must_empty = false;
  std::string stands_in_for;  // Of a lay-by with the MIG instances of that node.

  [[nodiscard]] int surplus(int service) const {
    return count_in(now.mix, service) - (must_empty ? 0 : count_in(planned, service));
  }
  [[nodiscard]] bool is_cleared() const { return !must_empty && contains(planned, now.mix); }
  [[nodiscard]] bool awaits() const { return must_empty || !contains(now.mix, planned); }
};

class Router {
 public:
  Router(const Layout& present, const Layout& planned, const std::set<std::string>& to_empty,
         const MixJudge& judge)
      : judge_(judge),
        fleet_(judge.fleet()),
        running_(fleet_.services.size()),
        wanted_(fleet_.services.size()) {
    for (const Placed& placed : planned) {
      stations_[placed.site.name] = {{placed.node.type}, placed.node.mix, replicas_in(placed.node.mix)};
      for (const Share& share : placed.node.mix) wanted_[share.service] = share.replicas;
    }
    for (const Placed& placed : present) {
      Station& station = stations_[placed.site.name];
      station.now = placed.node;
      station.must_empty = !placed.node.mix.empty() && to_empty.contains(placed.site.name);
      station.most_replicas = std::max(station.most_replicas, replicas_in(placed.node.mix));
      for (Share& share : station.now.mix) {
        running_[share.service] += share.count;
        share.replicas = std::max(1, wanted_[share.service]);
      }
    }
    Layout all = planned;
    std::ranges::copy_if(present, std::back_inserter(all),
                         [](const Placed& placed) { return !placed.node.mix.empty(); });
    first_lay_by_ = unused_host(present, planned);
    machines_in_use_ = machines_by_type(all, fleet_);
  }

  Route route() && {
    for (int service = 0; service < std::ssize(running_); ++service) {
      while (running_[service] > wanted_[service]) apply(service, source_of(service), nullptr);
    }
    const auto is_awaiting = [](const Entry& entry) { return entry.second.awaits(); };
    while (route_.is_possible && std::ranges::any_of(stations_, is_awaiting)) {
      if (fill_cleared() || arrive_early()) continue;
      route_.has_detours = true;
      if (!stop_early()) wait_aside();
    }
    return std::move(route_);
  }

 private:
  using Entry = std::pair<const std::string, Station>;

  // One that others wait for comes first. Null if no replica of the service is in a wrong place.
  Entry* source_of(int service) {
    Entry* source = nullptr;
    for (Entry& entry : stations_) {
      if (entry.second.surplus(service) > 0 &&
          (source == nullptr || (entry.second.awaits() && !source->second.awaits())))
        source = &entry;
    }
    return source;
  }

  void apply(int service, Entry* from, Entry* to) {
    Move& move = route_.moves.emplace_back(Move{fleet_.services[service].tenant.name});
    const int replicas = std::max(1, wanted_[service]);
    if (from != nullptr) {
      from->second.now.mix = with(from->second.now.mix, {service, replicas, -1});
      from->second.must_empty &= !from->second.now.mix.empty();
      --running_[service];
      move.from = from->first;
    }
    if (to != nullptr) {
      to->second.now.mix = with(to->second.now.mix, {service, replicas, 1});
      ++running_[service];
      move.to = to->first;
    }
  }

  // A part of a mix that holds, holds.
  bool fill_cleared() {
    const std::size_t before = route_.moves.size();
    for (Entry& entry : stations_) {
      for (const Share& share : entry.second.planned) {
        while (entry.second.is_cleared() && entry.second.surplus(share.service) < 0)
          apply(share.service, source_of(share.service), &entry);
      }
    }
    return route_.moves.size() > before;
  }

  // MIG instances, and the memory of LLM servers, are divided anew, so those nodes must be cleared first.
  [[nodiscard]] bool has_room(const Station& station, const Share& share) const {
    const Node fuller{station.now.type, with(station.now.mix, {share.service, share.replicas, 1})};
    const auto is_llm = [&](const Share& each) {
      return fleet_.services[each.service].tenant.llm.has_value();
    };
    const bool counts_slots = pools_slots(fleet_.platform, fleet_.types[fuller.type].sharing);
    return !fleet_.types[fuller.type].mode().partitions && std::ranges::none_of(fuller.mix, is_llm) &&
           (!counts_slots || replicas_in(fuller.mix) <= station.most_replicas) && judge_.allows(fuller);
  }

  bool arrive_early() {
    for (Entry& entry : stations_) {
      for (const Share& share : entry.second.planned) {
        if (entry.second.surplus(share.service) >= 0 || !has_room(entry.second, share)) continue;
        Entry* const source = source_of(share.service);
        if (source == nullptr) continue;
        apply(share.service, source, &entry);
        return true;
      }
    }
    return false;
  }

  // Replicas that are in the way, each with its node.
  std::vector<std::pair<int, Entry*>> blockers() {
    std::vector<std::pair<int, Entry*>> found;
    for (Entry& entry : stations_) {
      for (const Share& share : entry.second.now.mix) {
        if (entry.second.awaits() && entry.second.surplus(share.service) > 0)
          found.emplace_back(share.service, &entry);
      }
    }
    return found;
  }

  // One replica at a time, so that the others carry little more than they were planned for.
  bool stop_early() {
    const std::vector<std::pair<int, Entry*>> all = blockers();
    const auto spared = std::ranges::find_if(all, [&](const auto& blocker) {
      const int service = blocker.first;
      return running_[service] > fleet_.services[service].min_replicas &&
             running_[service] >= wanted_[service];
    });
    if (spared != all.end()) apply(spared->first, spared->second, nullptr);
    return spared != all.end();
  }

  // A lay-by that has room for the replica, or a further one of a type that has a machine left. Null without
  // either.
  Entry* lay_by_for(const Share& share, const Entry& blocked) {
    const int usual_type = blocked.second.now.type;
    for (const std::string& name : lay_bys_) {
      Entry& entry = *stations_.find(name);
      if (entry.second.stands_in_for == blocked.first) return &entry;
    }
    for (const std::string& name : lay_bys_) {
      Entry& entry = *stations_.find(name);
      if (entry.second.now.mix.empty() && judge_.allows({entry.second.now.type, {share}})) return &entry;
    }
    for (int step = 0; step < std::ssize(fleet_.types); ++step) {
      const int type = (usual_type + step) % static_cast<int>(fleet_.types.size());
      const GpuType& gpu = fleet_.types[type];
      if ((gpu.count && (machines_in_use_[type] + 1) * gpu.per_node > *gpu.count) ||
          !judge_.allows({type, {share}}))
        continue;
      ++machines_in_use_[type];
      route_.lay_by = first_lay_by_;
      lay_bys_.push_back(lay_bys_.empty() ? first_lay_by_
                                          : first_lay_by_ + "-" + std::to_string(lay_bys_.size()));
      return &*stations_.try_emplace(lay_bys_.back(), Station{{type}}).first;
    }
    return nullptr;
  }

  void wait_aside() {
    for (const auto& [service, blocked] : blockers()) {
      Entry* const aside = lay_by_for({service, std::max(1, wanted_[service]), 1}, *blocked);
      if (aside == nullptr) continue;
      const bool takes_all = blocked->second.must_empty && aside->second.now.type == blocked->second.now.type;
      aside->second.stands_in_for = takes_all ? blocked->first : "";
      return apply(service, blocked, aside);
    }
    route_.is_possible = false;
  }

  const MixJudge& judge_;
  const Fleet& fleet_;
  std::map<std::string, Station> stations_;
  std::vector<int> running_;  // By service.
  std::vector<int> wanted_;
  std::vector<int> machines_in_use_;
  std::string first_lay_by_;
  std::vector<std::string> lay_bys_;
  Route route_;
};

}  // namespace

Route route_between(const Layout& present, const Layout& planned, const std::set<std::string>& to_empty,
                    const MixJudge& judge) {
  return Router(present, planned, to_empty, judge).route();
}

}  // namespace cotenant::planning
