#include "scenario/player.hpp"

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <cmath>

namespace cotenant {

Player::Player(const Scenario& scenario, ReplicaIndex index, Replica replica, const LoadBoards& boards,
               Sink& sink)
    : scenario_(&scenario),
      tenant_(&scenario.tenants[replica.tenant]),
      index_(index),
      sink_(&sink),
      arrivals_(scenario, replica, boards.of(replica.tenant)),
      variation_(random_for(scenario.seed, "requests of " + tenant_->name, replica.number)),
      instances_(tenant_->instances) {
  if (const auto* loop = std::get_if<ClosedLoop>(&tenant_->arrivals)) think_ = loop->think;
  const Duration first = tenant_->phases.empty() ? think_ : tenant_->phases[replica.number];
  for (int client = 0; client < tenant_->instances * tenant_->batching.max_size; ++client) {
    admit_closed_loop(run_start + tenant_->start + first);
  }
}

Action Player::next(InstanceIndex index, Instant now) {
  Instance& instance = instances_[index];
  if (exited_) return {.kind = Action::Kind::retire};
  if (!instance.batch.empty() && instance.action.kind == Action::Kind::await) end_batch(index, now);

  if (instance.batch.empty()) {
    instance.action = begin_batch(instance, now);
    if (instance.batch.empty()) return instance.action;
  } else {
    ++instance.action.step.step;
  }

  if (instance.action.step.step == std::ssize(*instance.request)) {
    instance.action.kind = Action::Kind::await;
  } else if (std::holds_alternative<Exit>((*instance.request)[instance.action.step.step])) {
    exited_ = true;
    end_batch(index, now);
  }
  return instance.action;
}

Action Player::begin_batch(Instance& instance, Instant now) {
  const Batching& batching = tenant_->batching;
  arrivals_.deal_until(now);
  while (std::ssize(forming_) < batching.max_size && next_due() <= now) forming_.push_back(take_due());

  if (forming_.empty()) {
    // With no client left, those of other instances come back to the instance that has just served them.
    if (next_due() == never) return {.kind = Action::Kind::retire};
    return {.kind = Action::Kind::idle, .until = next_due()};
  }
  const Instant deadline = forming_.front() + batching.max_delay;
  if (std::ssize(forming_) < batching.max_size && now < deadline) {
    return {.kind = Action::Kind::idle, .until = std::min(deadline, next_due())};
  }

  instance.batch.swap(forming_);
  instance.start = now;
  Action action{.kind = Action::Kind::perform};
  action.step.work = static_cast<std::int32_t>(instance.batch.size()) - 1;
  const Workload& workload = *tenant_->work[action.step.work].workload;
  if (workload.requests.size() > 1) {
    const auto last = static_cast<std::int32_t>(workload.requests.size()) - 1;
    action.step.request = boost::random::uniform_int_distribution<>(0, last)(variation_);
  }
  if (workload.host_variation > 0) {
    action.host_factor =
        std::exp(boost::random::normal_distribution<>(0, workload.host_variation)(variation_));
  }
  instance.request = &workload.requests[action.step.request];
  return action;
}

void Player::end_batch(InstanceIndex index, Instant now) {
  Instance& instance = instances_[index];
  for (const Instant due : instance.batch) {
    sink_->on(RequestRecord{.replica = index_,
                            .instance = index,
                            .due = due,
                            .start = instance.start,
                            .end = now,
                            .batch_size = static_cast<std::int32_t>(instance.batch.size())});
    if (!exited_) admit_closed_loop(now + think_);
  }
  arrivals_.served(static_cast<int>(instance.batch.size()), now);
  instance.batch.clear();
}

void Player::admit_closed_loop(Instant due) {
  if (!std::holds_alternative<ClosedLoop>(tenant_->arrivals)) return;
  if (tenant_->max_requests && admitted_ >= *tenant_->max_requests) return;
  if (due >= run_start + scenario_->duration) return;
  ++admitted_;
  clients_.insert(std::ranges::upper_bound(clients_, due), due);
}

Instant Player::next_due() const {
  return clients_.empty() ? arrivals_.peek() : clients_.front();
}

Instant Player::take_due() {
  if (clients_.empty()) return arrivals_.take();
  const Instant due = clients_.front();
  clients_.erase(clients_.begin());
  return due;
}

Instant Player::oldest_start() const {
  Instant oldest = never;
  for (const Instance& instance : instances_) {
    if (!instance.batch.empty()) oldest = std::min(oldest, instance.start);
  }
  return oldest;
}

std::int64_t Player::unfinished(Instant now) const {
  const auto counts = [&](Instant due) { return due >= run_start + scenario_->warmup && due <= now; };
  std::int64_t count = std::ranges::count_if(forming_, counts) + std::ranges::count_if(clients_, counts);
  for (const Instance& instance : instances_) count += std::ranges::count_if(instance.batch, counts);
  return count + arrivals_.count_due(run_start + scenario_->warmup, now);
}

}  // namespace cotenant
