#include "sim/device/block_scheduler.hpp"

#include <span>

namespace cotenant::sim {
namespace {

bool launches(const GridSpec& spec, ChildGrid::Launch how) {
  return spec.child != nullptr && spec.kernel->child->launch == how;
}

}  // namespace

BlockScheduler::BlockScheduler(const GpuProfile& gpu, int sm_count, bool crowding, bool skip_ahead,
                               const KernelLog& log)
    : gpu_(gpu),
      sm_count_(sm_count),
      crowding_(crowding),
      skip_ahead_(skip_ahead),
      log_(log),
      sms_(sm_count, capacity_of(gpu.sm), gpu.placement) {}

void BlockScheduler::admit(KernelQueue& queue, Instant ready) {
  const GridSpec& spec = queue.run->list->spec(queue.run->next);
  ++kernel_count_;
  enqueue({.queue = &queue,
           .spec = &spec,
           .ready = ready,
           .unplaced = spec.blocks,
           .tails_left = launches(spec, ChildGrid::Launch::tail) ? spec.blocks : 0,
           .barrier_open = !spec.kernel->grid_barrier});
}

void BlockScheduler::adopt(KernelQueue& queue, const KernelInFlight& kernel) {
  const GridSpec& spec = queue.run->list->spec(queue.run->next);
  Grid& grid = enqueue(
      {.queue = &queue, .spec = &spec, .begin = kernel.begin, .unplaced = kernel.resident + kernel.unplaced});
  ++kernel_count_;
  ++started_grids_;
  if (kernel.resident > 0) place_blocks(grid, kernel.resident, kernel.wave_end - spec.block_time);
}

BlockScheduler::Grid& BlockScheduler::enqueue(const Grid& grid) {
  // A child that its parent waits for goes ahead of the parents, or they could never end.
  const auto rank = [](const Grid& of) {
    return std::pair(of.queue->priority,
                     of.parent == nullptr || !launches(*of.parent->spec, ChildGrid::Launch::awaited));
  };
  auto place = grids_.end();
  while (place != grids_.begin() && rank(*std::prev(place)) > rank(grid)) --place;
  if (spare_grids_.empty()) spare_grids_.emplace_back();
  grids_.splice(place, spare_grids_, spare_grids_.begin());
  return *std::prev(place) = grid;
}

Instant BlockScheduler::place(Instant now, Instant limit) {
  int started_seen = 0;
  for (Grid& grid : grids_) {
    // Thousands may be waiting behind the most that can run at once.
    if (child_grids_ == 0 && started_seen == gpu_.concurrent_kernels) break;
    const int wanted = placeable(grid, now);
    const int before = grid.unplaced;
    if (wanted > 0) place_blocks(grid, wanted, now);
    started_seen += grid.begin != never ? 1 : 0;
    // An MPS client that has filled its own share of the SMs does not hold back the others.
    if (before - grid.unplaced < wanted && grid.queue->sms.count == sm_count_) break;
  }
  for (auto grid = grids_.begin(); child_grids_ > 0 && grid != grids_.end(); ++grid) {
    if (grid->ready > now) limit = std::min(limit, grid->ready);
  }
  if (skip_ahead_) skip_waves(limit);
  for (const Wave& wave : std::span(waves_).first(wave_count_)) limit = std::min(limit, wave.end);
  return limit;
}

int BlockScheduler::placeable(const Grid& grid, Instant now) const {
  if (grid.unplaced == 0 || grid.ready > now) return 0;
  if (grid.begin == never && grid.parent == nullptr && started_grids_ >= gpu_.concurrent_kernels) return 0;
  if (!launches(*grid.spec, ChildGrid::Launch::awaited)) return grid.unplaced;
  // A waiting parent is swapped out for children, never for another parent.
  return std::min(grid.unplaced, grid.spec->wave_blocks - grid.resident - grid.live_children);
}

void BlockScheduler::place_blocks(Grid& grid, int wanted, Instant now) {
  Wave& wave = add_wave(grid, now);
  // One at a time, the shares tell which block went where.
  const int step = log_.wants(Detail::blocks) ? 1 : wanted;
  while (wave.blocks < wanted) {
    const int placed = sms_.place(grid.spec->block, step, grid.queue->sms, wave.shares);
    wave.blocks += placed;
    if (placed < step) break;
  }
  if (wave.blocks == 0) return remove_wave(wave_count_ - 1);

  grid.unplaced -= wave.blocks;
  grid.resident += wave.blocks;
  if (grid.begin == never) {
    grid.begin = now;
    if (grid.parent == nullptr) {
      ++started_grids_;
      log_.started(*grid.queue, *grid.spec, grid.ready, now);
      grid.queue->in_flight = true;
    }
  }
  wave.end = now + (grid.barrier_open ? grid.spec->block_time : *grid.spec->kernel->grid_barrier);
  if (!grid.barrier_open && grid.unplaced == 0) open_barrier(grid, now);
}

void BlockScheduler::open_barrier(Grid& grid, Instant now) {
  grid.barrier_open = true;
  for (Wave& wave : std::span(waves_).first(wave_count_)) {
    if (wave.grid == &grid) wave.end = now + grid.spec->block_time;
  }
}

BlockScheduler::Wave& BlockScheduler::add_wave(Grid& grid, Instant now) {
  if (wave_count_ == waves_.size()) waves_.emplace_back();
  Wave& wave = waves_[wave_count_++];
  wave.grid = &grid;
  wave.begin = now;
  wave.first_block = grid.spec->blocks - grid.unplaced;
  wave.blocks = 0;
  wave.shares.clear();
  return wave;
}

void BlockScheduler::remove_wave(std::size_t index) {
  if (index != --wave_count_) std::swap(waves_[index], waves_[wave_count_]);
}

void BlockScheduler::skip_waves(Instant horizon) {
  const auto head = std::ranges::find_if(grids_, [](const Grid& grid) { return grid.unplaced > 0; });
  if (head == grids_.end() || head->resident == 0 || head->unplaced <= head->resident) return;
  if (!head->queue->run->list->plain || gpu_.placement != Placement::most_room) return;
  const auto waves = std::span(waves_).first(wave_count_);
  for (const Wave& wave : waves) {
    if (wave.grid != &*head) horizon = std::min(horizon, wave.end);
  }
  // Behind a client with a share of the SMs, others place blocks too; and a child grid may become ready.
  const bool head_has_share = head->queue->sms.count < sm_count_;
  const auto may_overtake = [&](const Grid& grid) {
    return &grid != &*head && grid.unplaced > 0 && (head_has_share || grid.parent != nullptr);
  };
  if ((head_has_share || child_grids_ > 0) && std::ranges::any_of(grids_, may_overtake)) return;
  Instant last_end = run_start;
  for (const Wave& wave : waves) {
    if (wave.grid == &*head) last_end = std::max(last_end, wave.end);
  }
  if (last_end >= horizon) return;
  const std::int64_t rounds = std::min<std::int64_t>((head->unplaced - 1) / head->resident,
                                                     (horizon - last_end - 1ns) / head->spec->block_time + 1);
  head->unplaced -= static_cast<int>(rounds) * head->resident;
  for (Wave& wave : waves) {
    if (wave.grid == &*head) wave.end += head->spec->block_time * rounds;
  }
}

void BlockScheduler::retire(Instant now, std::vector<KernelQueue*>& finished) {
  for (std::size_t index = 0; index < wave_count_;) {
    Grid& grid = *waves_[index].grid;
    if (waves_[index].end > now) {
      ++index;
    } else if (!grid.barrier_open) {
      log_.sink().on(StarvationRecord{.replica = grid.queue->replica,
                                      .kernel = grid.spec->name,
                                      .time = now,
                                      .resident_blocks = grid.resident,
                                      .unplaced_blocks = grid.unplaced});
      open_barrier(grid, now);
    } else {
      end_wave(waves_[index], now);
      remove_wave(index);
      finish_if_done(grid, now, finished);
    }
  }
}

void BlockScheduler::end_wave(const Wave& wave, Instant now) {
  Grid& grid = *wave.grid;
  sms_.release(grid.spec->block, wave.shares);
  grid.resident -= wave.blocks;
  grid.end = now;
  if (log_.wants(Detail::blocks)) {
    const bool is_whole_card = std::ssize(gpu_.sm_order) == sm_count_;
    int block = wave.first_block;
    for (const Share& share : wave.shares) {
      log_.sink().on(BlockRecord{.replica = grid.queue->replica,
                                 .kernel = grid.spec->name,
                                 .block = block++,
                                 .sm = is_whole_card ? gpu_.sm_order[share.sms.first] : share.sms.first,
                                 .begin = wave.begin,
                                 .end = now});
    }
  }
  if (grid.spec->child != nullptr && !launches(*grid.spec, ChildGrid::Launch::tail)) {
    for (int block = 0; block < wave.blocks; ++block) launch_child(grid, now);
  }
}

void BlockScheduler::launch_child(Grid& parent, Instant now) {
  ++parent.live_children;
  ++child_grids_;
  enqueue({.queue = parent.queue,
           .spec = parent.spec->child.get(),
           .parent = &parent,
           .ready = now + gpu_.child_launch,
           .unplaced = parent.spec->child->blocks});
}

// A grid is done, for its stream, only when its children are.
void BlockScheduler::finish_if_done(Grid& grid, Instant now, std::vector<KernelQueue*>& finished) {
  if (grid.unplaced > 0 || grid.resident > 0 || grid.live_children > 0) return;
  if (grid.tails_left > 0) {
    --grid.tails_left;
    return launch_child(grid, now);
  }
  spare_grids_.splice(spare_grids_.begin(), grids_,
                      std::ranges::find(grids_, &grid, [](const Grid& each) { return &each; }));
  KernelQueue& queue = *grid.queue;
  if (Grid* parent = grid.parent) {
    if (log_.wants(Detail::kernels)) {
      log_.grid_ended(queue, *grid.spec, grid.ready - gpu_.child_launch, grid.begin, now);
    }
    if (launches(*parent->spec, ChildGrid::Launch::awaited)) parent->end = now;
    --parent->live_children;
    --child_grids_;
    return finish_if_done(*parent, now, finished);
  }
  --started_grids_;
  --kernel_count_;
  log_.ended(queue, grid.begin, grid.end);
  queue.stretch.end = now;
  if (crowding_ && queue.run->list->plain)
    queue.stretch.crowded_out += now - grid.begin - grid.spec->time_alone();
  finished.push_back(&queue);
}

void BlockScheduler::delay(Duration time) {
  for (Wave& wave : std::span(waves_).first(wave_count_)) wave.end += time;
}

void BlockScheduler::drop(ReplicaIndex replica) {
  for (std::size_t index = wave_count_; index-- > 0;) {
    const Grid& grid = *waves_[index].grid;
    if (grid.queue->replica != replica) continue;
    sms_.release(grid.spec->block, waves_[index].shares);
    remove_wave(index);
  }
  grids_.remove_if([&](const Grid& grid) {
    if (grid.queue->replica != replica) return false;
    --(grid.parent == nullptr ? kernel_count_ : child_grids_);
    if (grid.begin != never && grid.parent == nullptr) --started_grids_;
    return true;
  });
}

ResidentState BlockScheduler::resident_state() const {
  ResidentState state;
  for (const Grid& grid : grids_) state.add(grid.spec->block, grid.resident);
  return state;
}

}  // namespace cotenant::sim
