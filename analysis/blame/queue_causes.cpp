#include "analysis/blame/queue_causes.hpp"

#include <algorithm>

#include "analysis/stretch.hpp"

namespace cotenant::analysis {
namespace {

// Gives out all of `amount`, unless no weight is above zero.
void divide(Duration amount, const std::vector<Duration>& weights, std::vector<Duration>& shares) {
  const Duration total = sum_of(weights);
  if (amount <= 0s || total <= 0s) return;
  shares.resize(weights.size());
  Duration weight_so_far{};
  Duration given{};
  for (std::size_t tenant = 0; tenant < weights.size(); ++tenant) {
    if (weights[tenant] == 0s) continue;
    weight_so_far += weights[tenant];
    const Duration so_far = weight_so_far == total ? amount : scaled(amount, ratio(weight_so_far, total));
    shares[tenant] = so_far - given;
    given = so_far;
  }
}

}  // namespace

QueueCauses::QueueCauses(const Scenario& scenario, const Roster& roster)
    : scenario_(&scenario), roster_(&roster), lags_(roster.instances()), delays_(roster.instances()) {
  for (const Tenant& tenant : scenario.tenants) least_times_.push_back(FeltDelay::least_times_of(tenant));
}

void QueueCauses::pass_on(BlamedRequest& blamed) {
  const RequestRecord& request = blamed.request;
  const std::size_t instance = roster_->instance_of(request.replica, request.instance);
  const Duration delay = delays_[instance].of(blamed, least_times_[(*roster_)[request.replica].tenant]);
  std::vector<Lag>& lags = lags_[instance];
  // The requests of a batch end together, and the last of them leaves the lag.
  if (lags.empty() || lags.back().end < request.end) {
    if (lags.size() == 2 && request.tokens == 0) {
      std::swap(lags.front(), lags.back());
    } else {
      lags.emplace_back();
    }
    lags.back().end = request.end;
  }
  const auto later = std::ranges::upper_bound(lags.begin(), lags.end() - 1, request.start, {}, &Lag::end);
  const Lag* ahead = later == lags.begin() ? nullptr : &*(later - 1);
  inherit(blamed, delay, ahead);
  note_lag(blamed.blame, delay, ahead, lags.back());
}

void QueueCauses::inherit(BlamedRequest& blamed, Duration delay, const Lag* ahead) const {
  auto& [request, blame] = blamed;
  if (request.start <= request.due) return;
  const Tenant& tenant = scenario_->tenants[(*roster_)[request.replica].tenant];
  Duration wait = ahead == nullptr ? Duration{} : ahead->end - request.due;
  // A batch that was held back to fill up would not have left any earlier.
  if (wait > 0s && wait < tenant.batching.max_delay && request.start > ahead->end + launch_latency_bound)
    return;
  // A closed loop's requests would also have been due earlier, so no lag builds up.
  const bool is_closed = std::holds_alternative<ClosedLoop>(tenant.arrivals);
  const Duration inherited = wait > 0s && !is_closed ? std::min(wait, ahead->length) : Duration{};
  if (is_closed || request.tokens > 0) {
    // What it waited behind, for an LLM server the step under way, was slowed as much as it was itself.
    if (request.tokens > 0) wait = request.start - request.due;
    const double slowed = delay > 0s ? std::min(ratio(delay, request.end - request.start), 1.0) : 0;
    if (const Duration share = scaled(wait, slowed); share > inherited)
      return divide(share, blame.tenants, blame.passed_on);
  }
  if (inherited > 0s) divide(inherited, ahead->weights, blame.passed_on);
}

// There are switches only because of the others, so they are shared out with the waits.
void QueueCauses::note_lag(const Blame& blame, Duration delay, const Lag* ahead, Lag& lag) {
  const Duration inherited = sum_of(blame.passed_on);
  lag.length = inherited + delay;
  if (inherited + sum_of(blame.tenants) > 0s) {
    lag.weights = blame.tenants;
    for (std::size_t tenant = 0; tenant < blame.passed_on.size(); ++tenant)
      lag.weights[tenant] += blame.passed_on[tenant];
  } else if (ahead != nullptr) {
    lag.weights = ahead->weights;
  }
}

void QueueCauses::forget_before(Instant time) {
  for (std::vector<Lag>& lags : lags_) {
    if (lags.size() <= 2) continue;
    const auto later = std::ranges::upper_bound(lags, time, {}, &Lag::end);
    if (later != lags.begin()) lags.erase(lags.begin(), later - 1);
  }
}

}  // namespace cotenant::analysis
