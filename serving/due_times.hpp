#pragma once

#include "base/random.hpp"
#include "scenario/scenario.hpp"

namespace cotenant::serving {

// The requests of the demand from which a replica gets its own, in order. They are drawn as they are taken,
// so a long queue takes no memory.
class DueTimes {
 public:
  DueTimes(const Scenario& scenario, const Tenant& tenant, int replica);

  // `never` after the last request, and for a closed loop.
  [[nodiscard]] Instant due() const { return due_; }
  [[nodiscard]] std::int64_t row() const { return row_; }
  void advance();

  // How many replicas these requests go to, and which of the tenant's demands they are.
  [[nodiscard]] int receivers() const { return receivers_; }
  [[nodiscard]] int demand() const { return demand_; }

 private:
  const Tenant* tenant_;
  int receivers_;
  int demand_;
  double per_second_ = 0;
  Instant start_;
  Instant stop_;
  Random random_;
  std::int64_t row_ = -1;
  Instant due_;
};

}  // namespace cotenant::serving
