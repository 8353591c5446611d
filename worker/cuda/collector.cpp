#include "worker/cuda/collector.hpp"

#include <algorithm>
#include <thread>

#include "base/overloaded.hpp"

namespace cotenant::worker::cuda {
namespace {

using Bound = shm::ClockBound;

// Words that different SMs wrote can arrive in any order, but within microseconds of each other.
constexpr Duration straggler_time = 2ms;
// What starting a grid and changing over its waves add to its blocks' time on an idle card, at most.
constexpr Duration start_tolerance = 4us;
constexpr Duration wave_tolerance = 2us;
// A hundredth of the time between passes.
constexpr Duration watch_time = 100us;

}  // namespace

Collector::Collector(const Assignment& assignment, Board& board, CopyTimer* copy_timer, Outbox& outbox)
    : control_(&assignment.segment->control()),
      detail_(assignment.detail),
      board_(&board),
      copy_timer_(copy_timer),
      outbox_(&outbox) {}

void Collector::submit(Submission submission) {
  const std::scoped_lock lock(submitting_);
  submitted_.push_back(std::move(submission));
}

Instant Collector::collect() {
  const std::scoped_lock lock(collecting_);
  const HostTime pass_began = HostClock::now();
  // Notices first: a launch is submitted before it is made, so each of these then finds its grid.
  std::vector<GridNotice> notices;
  while (const std::optional<GridNotice> notice = board_->next_notice()) notices.push_back(*notice);
  {
    const std::scoped_lock submitting(submitting_);
    submitted_.swap(taken_);
  }
  for (Submission& submission : taken_) admit(submission);
  taken_.clear();
  for (const GridNotice& notice : notices) note(notice);

  Instant oldest = never;
  for (auto work = pending_.begin(); work != pending_.end();) {
    if (conclude(*work, pass_began)) {
      work = pending_.erase(work);
    } else {
      oldest = std::min(oldest, control_->instant_of(work++->time));
    }
  }
  if (host_sleeps_) watch_for_an_end();
  for (const auto& [kind, bound] : tightest_) outbox_->post(bound);
  tightest_.clear();
  return oldest;
}

void Collector::close(ReplicaIndex replica, Duration patience) {
  const auto is_its = [&](const Pending& work) { return work.from->replica == replica; };
  for (const HostTime limit = HostClock::now() + patience;; std::this_thread::sleep_for(straggler_time)) {
    collect();
    const std::scoped_lock lock(collecting_);
    if (std::ranges::any_of(pending_, is_its) && HostClock::now() < limit) continue;
    // Their slots stay reserved: the grids may still be running.
    std::erase_if(grids_, [&](const auto& grid) { return is_its(*grid.second); });
    pending_.remove_if(is_its);
    return;
  }
}

void Collector::admit(Submission& submission) {
  StreamOrder& order = submission.from->order;
  const StreamIndex stream = submission.stream;
  std::visit(Overloaded{
                 [&](const Submission::Launched& launched) {
                   const LaunchPlan& plan = *launched.plan;
                   Completions parts{add(
                       submission, order.before(stream),
                       Grid{.plan = &plan.grid, .slot = launched.slot, .has_barrier = plan.patience > 0ns})};
                   for (unsigned block = 0; plan.child && block < plan.grid.blocks; ++block) {
                     parts.push_back(add(
                         submission, {},
                         Grid{.plan = &*plan.child, .slot = launched.slot + 1 + block, .is_child = true}));
                   }
                   order.append(stream, std::move(parts));
                 },
                 [&](Submission::Copied& copied) {
                   order.append(stream, {add(submission, order.before(stream), std::move(copied))});
                 },
                 [&](const RecordEvent& record) { order.record(record.event, stream); },
                 [&](const WaitEvent& wait) { order.wait(wait.event, stream); },
                 [&](const Submission::Synced& synced) { add(submission, order.latest(stream), synced); },
             },
             submission.what);
}

Completion Collector::add(const Submission& submission, Completions after, decltype(Pending::what) what) {
  Pending& work = pending_.emplace_back(Pending{.from = submission.from,
                                                .stream = submission.stream,
                                                .time = submission.time,
                                                .after = std::move(after),
                                                .completion = std::make_shared<std::optional<DeviceTime>>(),
                                                .what = std::move(what)});
  if (const auto* grid = std::get_if<Grid>(&work.what)) grids_[grid->slot] = &work;
  return work.completion;
}

void Collector::note(const GridNotice& notice) {
  const auto found = grids_.find(notice.slot);
  if (found == grids_.end()) return;
  const Pending& work = *found->second;
  Grid& grid = std::get<Grid>(found->second->what);
  ++grid.notices;

  const auto post = [&](const Record& record) {
    outbox_->post(shm::DeviceRecord{
        .record = record, .called = control_->instant_of(work.time), .begin = notice.from, .end = notice.to});
  };
  switch (notice.kind) {
    case kernels::NoticeKind::switched_out:
    case kernels::NoticeKind::no_blocks:
      grid.gaps.push_back({.from = notice.from,
                           .to = notice.to,
                           .switched_out = notice.kind == kernels::NoticeKind::switched_out});
      break;
    case kernels::NoticeKind::starved:
      post(StarvationRecord{.replica = work.from->replica,
                            .kernel = grid.plan->name,
                            .resident_blocks = notice.number,
                            .unplaced_blocks = static_cast<int>(grid.plan->blocks) - notice.number});
      break;
    case kernels::NoticeKind::block:
      post(BlockRecord{
          .replica = work.from->replica, .kernel = grid.plan->name, .block = notice.number, .sm = notice.sm});
      break;
  }
}

bool Collector::conclude(Pending& work, HostTime pass_began) {
  const std::optional<DeviceTime> allowed = last_of(work.after);
  if (!allowed) return false;
  if (auto* grid = std::get_if<Grid>(&work.what)) return conclude_grid(work, *grid, *allowed, pass_began);

  if (const auto* synced = std::get_if<Submission::Synced>(&work.what)) {
    if (work.after.empty()) return true;
    host_sleeps_ = !synced->watched;
    offer({synced->watched ? Bound::Kind::watched : Bound::Kind::device_first, work.time, *allowed});
    return true;
  }

  auto& copied = std::get<Submission::Copied>(work.what);
  *work.completion = copy_timer_->time_of(copied.mark);
  if (!*work.completion) return false;
  outbox_->post(shm::DeviceRecord{.record = CopyRecord{.replica = work.from->replica,
                                                       .instance = work.from->instance,
                                                       .stream = work.stream,
                                                       .direction = copied.copy->direction,
                                                       .size = copied.copy->size},
                                  .called = control_->instant_of(work.time),
                                  .allowed = *allowed,
                                  .begin = *allowed,
                                  .end = **work.completion});
  return true;
}

bool Collector::conclude_grid(Pending& work, Grid& grid, DeviceTime allowed, HostTime pass_began) {
  const std::optional<GridResult> result = board_->result(grid.slot);
  if (!result) return false;
  if (result->begin && grid.notices >= result->notices) {
    post_grid(work, grid, allowed, *result);
  } else {
    if (!grid.expected_by) grid.expected_by = HostClock::now() + straggler_time;
    if (pass_began < *grid.expected_by) return false;
    // It never ran, or notices were overwritten. Without all its gaps it would seem to have run when it did
    // not.
    if (result->begin) outbox_->count_lost(result->notices - grid.notices + 1);
  }
  *work.completion = result->end;
  grids_.erase(grid.slot);
  board_->release(grid.slot);
  return true;
}

void Collector::post_grid(const Pending& work, Grid& grid, DeviceTime allowed, const GridResult& result) {
  offer({Bound::Kind::host_first, work.time, *result.begin});
  if (detail_ < Detail::execution) return;

  GridTrace trace{.kernel = {.replica = work.from->replica,
                             .instance = work.from->instance,
                             .stream = work.stream,
                             .name = grid.plan->name,
                             .blocks = grid.plan->stated_blocks,
                             .launched = control_->instant_of(work.time)},
                  // When a child was launched is not known, so it is not said to have waited.
                  .allowed = grid.is_child ? *result.begin : allowed,
                  .begin = *result.begin,
                  .end = result.end,
                  .gaps = std::move(grid.gaps),
                  .alone_in_context = work.from->alone_in_context && !grid.is_child,
                  .tolerance = start_tolerance + wave_tolerance * grid.plan->waves};
  if (work.from->can_be_crowded && !grid.has_barrier)
    trace.uncrowded = grid.plan->block_time * grid.plan->waves;

  const KernelRecord kernel = trace.kernel;
  const std::vector<shm::DeviceRecord> stretches = executions_of(std::move(trace));
  for (const shm::DeviceRecord& stretch : stretches) outbox_->post(stretch);
  if (detail_ < Detail::kernels) return;
  outbox_->post(shm::DeviceRecord{
      .record = kernel, .called = kernel.launched, .begin = *result.begin, .end = stretches.back().end});
}

// A host that sleeps learns of an end a varying 0.1 to 0.3 ms late, which is too loose to hold the clocks
// together. Now and then this sees one happen.
void Collector::watch_for_an_end() {
  for (const Pending& work : pending_) {
    const auto* grid = std::get_if<Grid>(&work.what);
    if (grid == nullptr || board_->result(grid->slot)) continue;
    for (const HostTime until = HostClock::now() + watch_time; HostClock::now() < until;) {
      const std::optional<GridResult> result = board_->result(grid->slot);
      if (result && result->begin) return offer({Bound::Kind::watched, HostClock::now(), result->end});
    }
    return;
  }
}

void Collector::offer(const Bound& bound) {
  const auto offset = [](const Bound& of) {
    return of.host.time_since_epoch() - of.device.time_since_epoch();
  };
  Bound& best = tightest_.try_emplace(bound.kind, bound).first->second;
  if (bound.kind == Bound::Kind::host_first ? offset(bound) > offset(best) : offset(bound) < offset(best))
    best = bound;
}

}  // namespace cotenant::worker::cuda
