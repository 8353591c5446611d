#pragma once

#include <vector>

#include "analysis/roster.hpp"
#include "analysis/summary.hpp"

namespace cotenant::analysis {

// The most memory that each tenant, and all together, held at one time. It takes records in the order of
// time.
class MemoryWatch {
 public:
  explicit MemoryWatch(const Roster& roster)
      : roster_(&roster), replicas_(roster.replicas()), tenants_(roster.tenants()) {}

  void add(const MemoryRecord& record) {
    MemoryUse& held = replicas_[record.replica];
    for (Gauge* gauge : {&tenants_[(*roster_)[record.replica].tenant], &card_}) {
      gauge->now.contexts += record.context - held.contexts;
      gauge->now.allocated += record.allocated - held.allocated;
      if (gauge->now.total() > gauge->peak.total()) gauge->peak = gauge->now;
    }
    held = {record.context, record.allocated};
  }

  [[nodiscard]] MemoryUse peak() const { return card_.peak; }
  [[nodiscard]] MemoryUse peak_of(std::size_t tenant) const { return tenants_[tenant].peak; }

 private:
  struct Gauge {
    MemoryUse now;
    MemoryUse peak;
  };

  const Roster* roster_;
  std::vector<MemoryUse> replicas_;
  std::vector<Gauge> tenants_;
  Gauge card_;
};

}  // namespace cotenant::analysis
