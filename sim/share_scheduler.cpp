#include "sim/share_scheduler.hpp"

#include <utility>

namespace cotenant::sim {

ShareScheduler::Grid& ShareScheduler::enqueue(KernelQueue& queue) {
  const GridSpec& spec = queue.run->list->spec(queue.run->next);
  const double usable = static_cast<double>(queue.sms.count) / sm_count_;
  auto place = grids_.end();
  while (place != grids_.begin() && std::prev(place)->queue->priority > queue.priority) --place;
  ++kernel_count_;
  changed_ = true;
  const double block_room = usable / spec.wave_blocks;
  return *grids_.insert(place, {.queue = &queue,
                                .spec = &spec,
                                .block_room = block_room,
                                .wanted_room = block_room * std::min(spec.blocks, spec.wave_blocks),
                                .wanted_throughput = spec.busy_sms / sm_count_});
}

void ShareScheduler::admit(KernelQueue& queue, Instant ready) {
  enqueue(queue).ready = ready;
}

void ShareScheduler::adopt(KernelQueue& queue, const KernelInFlight& kernel) {
  Grid& grid = enqueue(queue);
  grid.begin = kernel.begin;
  grid.room = grid.wanted_room;
  grid.filled = 1;
  grid.speed = 1;
  grid.end = kernel.end;
}

Instant ShareScheduler::place(Instant now, Instant limit) {
  if (std::exchange(changed_, false)) {
    hand_out_room();
    set_speeds(now);
  }
  for (const Grid& grid : grids_) limit = std::min(limit, grid.end);
  return limit;
}

void ShareScheduler::hand_out_room() {
  double free = 1;
  int started = 0;
  for (const Grid& grid : grids_) {
    free -= grid.room;
    started += grid.room > 0 ? 1 : 0;
  }
  for (Grid& grid : grids_) {
    const double missing = grid.wanted_room - grid.room;
    if (missing <= 0) continue;
    // Less than one block's room is of no use, which also absorbs rounding.
    if (free >= 0.999 * grid.block_room && (grid.room > 0 || started < gpu_.concurrent_kernels)) {
      started += grid.room > 0 ? 0 : 1;
      grid.room = free >= missing - 0.001 * grid.block_room ? grid.wanted_room : grid.room + free;
      grid.filled = grid.room / grid.wanted_room;
    }
    // Whoever is left wanting holds back those behind it.
    if (grid.room < grid.wanted_room) break;
    free -= missing;
  }
}

void ShareScheduler::set_speeds(Instant now) {
  double asked = 0;
  for (const Grid& grid : grids_) asked += grid.wanted_throughput * grid.filled;
  const double granted = 1 / std::max(1.0, asked);
  for (Grid& grid : grids_) {
    const double speed = grid.filled * (grid.wanted_throughput > 0 ? granted : 1);
    if (speed == grid.speed) continue;
    if (grid.speed == 0) {
      log_.started(*grid.queue, *grid.spec, grid.ready, now);
      grid.queue->in_flight = true;
      grid.begin = now;
      grid.end = now + scaled(grid.spec->time_alone(), 1 / speed);
    } else {
      grid.end = now + std::max(1ns, scaled(grid.end - now, grid.speed / speed));
    }
    grid.speed = speed;
  }
}

void ShareScheduler::retire(Instant now, std::vector<KernelQueue*>& finished) {
  const auto ended = std::erase_if(grids_, [&](const Grid& grid) {
    if (grid.end > now) return false;
    log_.ended(*grid.queue, grid.begin, now);
    if (crowding_)
      grid.queue->stretch.crowded_out += std::max(0ns, now - grid.begin - grid.spec->time_alone());
    finished.push_back(grid.queue);
    return true;
  });
  kernel_count_ -= static_cast<int>(ended);
  changed_ |= ended > 0;
}

void ShareScheduler::delay(Duration time) {
  for (Grid& grid : grids_) {
    if (grid.speed > 0) grid.end += time;
  }
}

void ShareScheduler::drop(ReplicaIndex replica) {
  kernel_count_ -= static_cast<int>(
      std::erase_if(grids_, [&](const Grid& grid) { return grid.queue->replica == replica; }));
  changed_ = true;
}

ResidentState ShareScheduler::resident_state() const {
  ResidentState state;
  for (const Grid& grid : grids_) {
    const int blocks = std::min(grid.spec->blocks, grid.spec->wave_blocks);
    state.add(grid.spec->block, static_cast<std::int64_t>(blocks * grid.filled));
  }
  return state;
}

}  // namespace cotenant::sim
