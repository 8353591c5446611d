#pragma once

#include <vector>

#include "analysis/latency/distribution.hpp"
#include "analysis/verdict/occupancy.hpp"
#include "analysis/verdict/verdict.hpp"

namespace cotenant::analysis {

// How the GPU passed from one replica to the next: the evidence for the verdict.
class Turns {
 public:
  // Turns are taken within a partition: the whole GPU, or a MIG instance.
  Turns(std::size_t partitions, bool shared_context)
      : turn_began_(partitions, never), counts_{.shared_context = shared_context} {}

  void add(std::size_t partition, const Stretch& stretch, const Occupancy::Entry& entry);

  [[nodiscard]] Verdict verdict(const Occupancy& card) const;

 private:
  void add_change(Instant turn_began, const Stretch& successor, const Occupancy::Departure& last);

  std::vector<Instant> turn_began_;
  Verdict counts_;
  // A lone context outlives its slice, so only a turn that kept another waiting throughout shows its length.
  Distribution awaited_from_start_;
  // The successor was only busy on its host as the turn began. These count where there are no others.
  Distribution awaited_almost_from_start_;
  Distribution mid_kernel_switches_;
  Distribution idle_switches_;
};

}  // namespace cotenant::analysis
