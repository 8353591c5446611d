#include "serving/player.hpp"

#include "serving/step_cost.hpp"

namespace cotenant::serving {

Player::Player(const Scenario& scenario, ReplicaIndex index, Replica replica, const LoadBoards& boards,
               Sink& sink)
    : tenant_(&scenario.tenants[replica.tenant]),
      server_(scenario, index, replica, boards, sink, policy_for(*tenant_)),
      variation_(random_for(scenario.seed, "requests of " + tenant_->name, replica.number)),
      actions_(tenant_->instances) {}

Action Player::next(InstanceIndex instance, Instant now) {
  if (exited_) return {.kind = Action::Kind::retire};
  Action& action = actions_[instance];
  if (action.kind == Action::Kind::perform) {
    ++action.step.step;
  } else {
    if (action.kind == Action::Kind::await) server_.end_pass(instance, now);
    const Instant retry = server_.begin_pass(instance, now);
    if (server_.batch(instance).empty())
      return action = retry == never ? Action{} : Action{.kind = Action::Kind::idle, .until = retry};
    action = first_step_of(server_.batch(instance), *tenant_, variation_);
  }

  const StepList& steps = steps_at(*tenant_, action.step);
  if (action.step.step == std::ssize(steps)) {
    action.kind = Action::Kind::await;
  } else if (std::holds_alternative<Exit>(steps[action.step.step])) {
    exited_ = true;
    server_.end_pass(instance, now, /*last=*/true);
  }
  return action;
}

}  // namespace cotenant::serving
