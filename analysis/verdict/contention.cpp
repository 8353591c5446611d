#include "analysis/verdict/contention.hpp"

namespace cotenant::analysis {

Contention::Contention(const Scenario& scenario, const Roster& roster)
    : roster_(&roster),
      occupancies_(roster.partitions() > 1 ? roster.partitions() + 1 : 1,
                   Occupancy(roster.replicas(), run_start + scenario.warmup, run_start + scenario.duration,
                             scenario.mode().shares_sms)),
      turns_(roster.partitions(), scenario.mode().shares_sms),
      blamer_(roster, occupancies_),
      glimpse_(roster.replicas(), run_start + scenario.warmup) {}

void Contention::add(Stretch stretch) {
  if (!stretch.is_copy) {
    if (occupancies_.size() > 1) occupancies_.back().enter(stretch);
    const std::size_t partition = (*roster_)[stretch.replica].partition;
    const Occupancy::Entry entry = occupancies_[partition].enter(stretch);
    stretch.ready = entry.ready;
    turns_.add(partition, stretch, entry);
    glimpse_.add(stretch, entry.waited);
  }
  blamer_.add(stretch);
}

void Contention::advance(Instant time) {
  for (Occupancy& occupancy : occupancies_) occupancy.advance(time);
}

void Contention::forget_before(Instant time) {
  for (Occupancy& occupancy : occupancies_) occupancy.forget_before(time);
  blamer_.forget_before(time);
}

}  // namespace cotenant::analysis
