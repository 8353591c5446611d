#include "serving/load_board.hpp"

#include <atomic>

#include "serving/due_times.hpp"

namespace cotenant::serving {

bool deals_by_load(const Tenant& tenant) {
  const auto* replay = std::get_if<Replay>(&tenant.arrivals);
  return tenant.balancer == Balancer::least_loaded && tenant.replicas > 1 &&
         tenant.replicas <= pool_size(tenant) && (replay == nullptr || !replay->owners);
}

LoadBoard::LoadBoard(int replicas, std::int64_t rows, const Allocate& allocate)
    : memory_(allocate((replicas + rows) * sizeof(std::int32_t))),
      open_(static_cast<std::int32_t*>(memory_.get()), replicas),
      owners_(open_.data() + replicas, rows) {}

int LoadBoard::deal(std::int64_t row) {
  if (const std::optional<int> known = owner(row)) return *known;
  const auto open = [&](int replica) { return std::atomic_ref(open_[replica]).load(); };
  const int replicas = static_cast<int>(open_.size());
  // Among equals the turn goes round.
  int least = static_cast<int>(row % replicas);
  for (int step = 1; step < replicas; ++step) {
    const int other = static_cast<int>((row + step) % replicas);
    if (open(other) < open(least)) least = other;
  }
  std::int32_t dealt_meanwhile = 0;
  if (!std::atomic_ref(owners_[row]).compare_exchange_strong(dealt_meanwhile, least + 1))
    return dealt_meanwhile - 1;
  ++std::atomic_ref(open_[least]);
  return least;
}

std::optional<int> LoadBoard::owner(std::int64_t row) const {
  const std::int32_t written = std::atomic_ref(owners_[row]).load();
  return written == 0 ? std::nullopt : std::optional(written - 1);
}

void LoadBoard::served(int replica, int requests) {
  std::atomic_ref(open_[replica]) -= requests;
}

LoadBoards::LoadBoards(const Scenario& scenario)
    : LoadBoards(scenario, [](std::size_t bytes) {
        return std::make_shared<std::int32_t[]>(bytes / sizeof(std::int32_t));
      }) {}

LoadBoards::LoadBoards(const Scenario& scenario, const LoadBoard::Allocate& allocate)
    : boards_(scenario.tenants.size()) {
  for (std::size_t index = 0; index < boards_.size(); ++index) {
    const Tenant& tenant = scenario.tenants[index];
    if (!deals_by_load(tenant)) continue;
    DueTimes demand(scenario, tenant, 0);
    while (demand.due() != never) demand.advance();
    boards_[index] = std::make_unique<LoadBoard>(tenant.replicas, demand.row(), allocate);
  }
}

}  // namespace cotenant::serving
