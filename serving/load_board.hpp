#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "scenario/scenario.hpp"

// `balancer: least-loaded`. There is no process for the balancer: whichever replica first sees that a request
// is due deals it, and writes that on a board which all of them share.
namespace cotenant::serving {

// Whether the tenant needs a board. Replicas on other GPUs are not seen, and get their requests in turn.
bool deals_by_load(const Tenant& tenant);

// It takes no lock, so a replica that is killed holds up nobody.
class LoadBoard {
 public:
  using Allocate = std::function<std::shared_ptr<void>(std::size_t zeroed_bytes)>;

  LoadBoard(int replicas, std::int64_t rows, const Allocate& allocate);

  // The replica that gets the row: the one with the fewest open requests, unless it is dealt already.
  int deal(std::int64_t row);
  [[nodiscard]] std::optional<int> owner(std::int64_t row) const;
  void served(int replica, int requests);

 private:
  std::shared_ptr<void> memory_;
  std::span<std::int32_t> open_;
  std::span<std::int32_t> owners_;  // Counted from 1.
};

class LoadBoards {
 public:
  // For players in this process alone.
  explicit LoadBoards(const Scenario& scenario);
  LoadBoards(const Scenario& scenario, const LoadBoard::Allocate& allocate);

  // Null for a tenant that needs none.
  [[nodiscard]] LoadBoard* of(int tenant) const { return boards_[tenant].get(); }

 private:
  std::vector<std::unique_ptr<LoadBoard>> boards_;
};

}  // namespace cotenant::serving
