#pragma once

#include "orchestrator/card/mps_daemon.hpp"
#include "orchestrator/card/nvml.hpp"
#include "orchestrator/crew.hpp"

namespace cotenant {

// What a scenario's way of sharing needs around its workers: an MPS daemon, MIG instances, or to be kept from
// both.
class GpuSharing {
 public:
  GpuSharing(const Scenario& scenario, const GpuChoice& choice, const std::vector<CardState>& cards);

  [[nodiscard]] const Crew::Setup& setup() const { return setup_; }
  // The card, from what one worker sees of it.
  [[nodiscard]] GpuFacts whole_card(GpuFacts seen) const;

 private:
  void start_mps(const Scenario& scenario);
  void enter_mig(const Scenario& scenario, const std::vector<CardState>& cards);

  GpuChoice choice_;
  Crew::Setup setup_;
  std::optional<GpuFacts> mps_card_;
  std::optional<MpsDaemon> mps_;
  std::optional<CardState> mig_card_;
};

}  // namespace cotenant
