#pragma once

#include <vector>

#include "analysis/expectations/sightings.hpp"
#include "analysis/roster.hpp"
#include "analysis/summary.hpp"
#include "timeline/name_table.hpp"
#include "timeline/sink.hpp"

namespace cotenant::analysis {

// Gathers what the scenario's expectations ask about, and judges them.
class ExpectationWatch final : public Sink {
 public:
  // Both must outlive this.
  ExpectationWatch(const Scenario& scenario, const NameTable& names);

  // No more than the checks need.
  [[nodiscard]] Detail detail() const override { return detail_; }

  using Sink::on;
  void on(const ExecutionRecord& execution) override;
  void on(const KernelRecord& kernel) override;
  void on(const BlockRecord& block) override;
  void on(const CallRecord& call) override;
  void on(const StarvationRecord& starvation) override;
  void settle(Instant time) override;

  // One for each check, in the file's order. Call after the last record.
  [[nodiscard]] std::vector<ExpectationOutcome> outcomes(const Summary& summary);

 private:
  struct Watched {
    const Expectation* item = nullptr;
    Evidence evidence;
    std::vector<std::int64_t> calls_so_far;  // Of each instance, for `nth`.
  };

  void watch(const Expectation& item);
  [[nodiscard]] bool selects(const Expectation& item, ReplicaIndex replica, NameId kernel) const;
  template <typename Kind>
  void note(const Kind& record, NameId kernel);

  const Scenario* scenario_;
  const NameTable* names_;
  Roster roster_;
  Detail detail_ = Detail::requests;
  std::vector<Watched> watched_;
};

}  // namespace cotenant::analysis
