#pragma once

#include <vector>

#include "analysis/blame/blame.hpp"
#include "scenario/scenario.hpp"

namespace cotenant::analysis {

// How much later an instance's requests end for their waits. A host goes on launching while its kernels wait,
// so a service that is bound by its host loses only a part of them. What its waits hide shows as own time
// that is missing, against a request that nobody disturbs.
class FeltDelay {
 public:
  // By batch size, from 1: a bound from below on the mean time of a request alone. Empty for users' programs.
  static std::vector<Duration> least_times_of(const Tenant& tenant);

  // Needs each of the instance's requests.
  Duration of(const BlamedRequest& blamed, const std::vector<Duration>& least_times);

 private:
  struct Undisturbed {
    std::int64_t count = 0;
    Duration time{};
  };

  std::vector<Undisturbed> undisturbed_;  // By batch size, from 1.
  // Requests differ in length, so only sums tell.
  double waited_seconds_ = 0;
  double hidden_seconds_ = 0;
};

}  // namespace cotenant::analysis
