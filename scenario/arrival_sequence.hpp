#pragma once

#include <deque>

#include "scenario/due_times.hpp"
#include "scenario/load_board.hpp"

namespace cotenant {

// The due times of one open-loop replica: its own, or those of a demand that the balancer deals to it.
class ArrivalSequence {
 public:
  // Without a board, `least-loaded` deals in turn.
  ArrivalSequence(const Scenario& scenario, Replica replica, LoadBoard* board = nullptr);

  // When the next request is due, or `never` after the last. Always `never` for a closed loop. With a board,
  // one that is due after the last deal_until() may yet go to another replica.
  [[nodiscard]] Instant peek() const;
  Instant take();

  void deal_until(Instant now);
  void served(int requests, Instant now);

  // How many of the requests that have not been taken are due from `from` until `until`.
  [[nodiscard]] std::int64_t count_due(Instant from, Instant until) const;

 private:
  [[nodiscard]] int owner_of(std::int64_t row) const;
  void skip_rows_of_others();

  const Tenant* tenant_;
  LoadBoard* board_;
  DueTimes demand_;
  int place_;  // Among those that share the demand.
  std::uint64_t shuffle_;
  std::int64_t left_;
  std::deque<Instant> dealt_;
};

}  // namespace cotenant
