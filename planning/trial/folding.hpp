#pragma once

#include <span>

#include "planning/trial/rhythm.hpp"
#include "planning/trial/sample.hpp"

namespace cotenant::planning {

// Stands in for a long run in which some tenants rarely work. One short run has all their requests, with the
// silences between them cut out, and another has them idle. The two are weighed by the time that each stands
// for.
class Folding {
 public:
  // `rare` holds indices of tenants that can be folded.
  Folding(const Scenario& scenario, std::span<const Rhythm> rhythms, std::vector<std::size_t> rare);

  [[nodiscard]] static bool can_fold(const Scenario& scenario, const Tenant& tenant);

  [[nodiscard]] bool is_rare(std::size_t tenant) const;
  // About how much of the long run is left.
  [[nodiscard]] double share_kept() const { return share_kept_; }

  // The scenario may have another duration, seed and phases than the one that this was made for.
  [[nodiscard]] Sample sample(const Scenario& scenario) const;

 private:
  struct RareRequest {
    Duration due;
    std::size_t tenant = 0;
    int replica = 0;
  };

  [[nodiscard]] std::vector<RareRequest> rare_requests(Scenario scenario) const;
  // Moves them closer together, and gives the time by which the last has had its effect.
  Duration cut_silences(std::vector<RareRequest>& requests, std::uint64_t seed) const;
  [[nodiscard]] Scenario short_run(Scenario scenario, std::span<const RareRequest> requests,
                                   Duration length) const;

  std::vector<std::size_t> rare_;
  std::vector<Duration> cycles_;   // By tenant.
  std::vector<Duration> effects_;  // By tenant: for how long one of its requests may be felt.
  // Silences are cut by multiples of this, so that periodic neighbours keep their phase.
  Duration beat_ = 1us;
  // Up to this much more is left at random, or closed loops would fall into step with the rare requests.
  Duration scatter_{};
  double share_kept_ = 0;
};

}  // namespace cotenant::planning
