#include "orchestrator/crew.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <thread>

#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "base/readable.hpp"
#include "serving/server.hpp"
#include "worker/each_step.hpp"
#include "worker/worker.hpp"

namespace cotenant {
namespace {

std::vector<shm::WorkerIndex> workers_of(const Scenario& scenario) {
  std::vector<shm::WorkerIndex> workers(replicas_of(scenario).size());
  if (!scenario.mode().shares_process) std::iota(workers.begin(), workers.end(), 0);
  return workers;
}

std::vector<int> instances_of(const Scenario& scenario) {
  std::vector<int> instances;
  for (const Tenant& tenant : scenario.tenants)
    instances.insert(instances.end(), tenant.replicas, tenant.instances);
  return instances;
}

}  // namespace

Crew::Crew(const Scenario& scenario, const RunOptions& options, const Setup& setup, NameTable& names,
           Sink& sink)
    : scenario_(&scenario),
      sink_(&sink),
      options_(options),
      replicas_(replicas_of(scenario)),
      workers_(workers_of(scenario)),
      segment_(size(), instances_of(scenario)),
      boards_(scenario, shm::map_shared),
      inbox_(segment_, workers_, scenario.warmup, sink),
      supervisor_(segment_, options.hang_timeout, setup.mps),
      read_to_the_end_(size()),
      runs_programs_(setup.run_program) {
  // Memory that a replica gives back matters only where another allocates during the run.
  const bool allocates = std::ranges::any_of(scenario.tenants, has_step<Alloc>);
  log::debug("forking the workers");
  for (shm::WorkerIndex index = 0; index < size(); ++index) {
    worker::Assignment assignment{.scenario = &scenario,
                                  .segment = &segment_,
                                  .boards = &boards_,
                                  .names = &names,
                                  .orchestrator = getpid(),
                                  .index = index,
                                  .detail = sink.detail(),
                                  .gpu = setup.gpu,
                                  .card_sms = setup.card_sms,
                                  .leaves_when_done = allocates};
    for (ReplicaIndex replica = 0; replica < std::ssize(workers_); ++replica) {
      if (workers_[replica] == index) assignment.replicas.push_back(replica);
    }
    supervisor_.start([&] {
      if (!setup.environments.empty()) set_environment(setup.environments[assignment.replicas.front()]);
      if (runs_programs_ && scenario.tenants[replicas_[index].tenant].command) setup.run_program(assignment);
      worker::run_worker(assignment, *setup.open_context);
    });
  }
}

void Crew::await_ready() {
  Stopwatch watch;
  for (bool waiting = true; waiting && !interrupt_flag();) {
    std::this_thread::sleep_for(1ms);
    supervisor_.poll();
    waiting = false;
    for (shm::WorkerIndex index = 0; index < size(); ++index) {
      const shm::WorkerSlot& slot = segment_.worker(index);
      const shm::WorkerState state = slot.state;
      if (state == shm::WorkerState::unsupported) throw UnsupportedError(slot.complaint.text());
      if (state == shm::WorkerState::no_device) throw EnvironmentError(slot.complaint.text());
      const std::optional<Program>& program = scenario_->tenants[replicas_[index].tenant].command;
      const bool runs_program = runs_programs_ && program;
      // One that has failed is waited for too: destroying its context would disturb the others' first
      // requests. A program's worker stays to the end, and is ready only once a failed program has gone.
      const bool is_leaving = has_failed(index) && !runs_program;
      if (supervisor_.death(index) || (state != shm::WorkerState::starting && !is_leaving)) continue;
      waiting = true;
      // A program has a timeout of its own, which its worker keeps.
      const Duration timeout = options_.start_timeout + (runs_program ? program->start_timeout : 0s);
      if (watch.elapsed() >= timeout)
        supervisor_.give_up(index, fmt::format("not ready after {}", readable(timeout)));
    }
  }
  note_stage("the workers are ready");
}

void Crew::dismiss() {
  note_stage("the replicas have ended");
  log::debug("telling the workers to stop");
  supervisor_.stop();
  note_stage("the workers are gone");
}

void Crew::note_stage(std::string_view stage) const {
  log::debug(fmt::format("{} after {}", stage, readable(HostClock::now() - began_)));
}

bool Crew::has_failed(shm::WorkerIndex worker) const {
  const auto [first, last] = std::ranges::equal_range(workers_, worker);
  for (auto place = first; place != last; ++place) {
    const auto replica = static_cast<ReplicaIndex>(place - workers_.begin());
    if (segment_.replica(replica).cause.text().empty()) return false;
  }
  return true;
}

void Crew::tend() {
  supervisor_.poll();
  for (shm::WorkerIndex worker = 0; worker < size(); ++worker) take_in(worker);
  inbox_.deliver();
}

void Crew::advance(std::vector<ReplicaIndex>& running) {
  tend();
  std::erase_if(running, [&](ReplicaIndex replica) {
    if (!has_ended(replica)) return false;
    sink_->on(conclude(replica, std::max(segment_.control().now(), run_start)));
    return true;
  });
  inbox_.settle(running);
}

void Crew::read(shm::WorkerIndex worker) {
  take_in(worker);
  inbox_.deliver();
}

void Crew::take_in(shm::WorkerIndex worker) {
  if (read_to_the_end_[worker]) return;
  if (!inbox_.read(worker)) supervisor_.give_up(worker, "wrote nonsense into its ring");
  read_to_the_end_[worker] = supervisor_.death(worker).has_value();
}

bool Crew::has_ended(ReplicaIndex replica) const {
  return inbox_.tally(replica).exit || read_to_the_end_[workers_[replica]];
}

ExitRecord Crew::conclude(ReplicaIndex replica, Instant now) {
  const std::optional<ExitRecord>& reported = inbox_.tally(replica).exit;
  ExitRecord exit = reported.value_or(ExitRecord{.replica = replica, .time = now});
  std::string cause;
  if (!reported) {
    const Death& death = supervisor_.death(workers_[replica]).value();
    const bool never_started = segment_.worker(workers_[replica]).state == shm::WorkerState::starting;
    if (never_started && interrupt_flag())
      return {.replica = replica, .status = ReplicaStatus::interrupted, .time = now};
    exit.status = death.status;
    exit.unfinished = owed_by(replica);
    cause = death.cause;
  } else {
    if (exit.status == ReplicaStatus::ok || (exit.status == ReplicaStatus::interrupted && interrupt_flag()))
      return exit;
    if (exit.status == ReplicaStatus::interrupted) {
      // The signal was for this worker alone.
      exit.status = ReplicaStatus::crashed;
      exit.unfinished = owed_by(replica);
    }
    cause = segment_.replica(replica).cause.text();
  }
  failures_.push_back({.replica = replica, .cause = cause});
  return exit;
}

// The requests of the whole run that count, and that the replica has not reported.
std::int64_t Crew::owed_by(ReplicaIndex replica) const {
  const Inbox::Tally& tally = inbox_.tally(replica);
  return serving::owed_by_the_dead(*scenario_, replicas_[replica], boards_, tally.requests,
                                   tally.requests_after_warmup);
}

}  // namespace cotenant
