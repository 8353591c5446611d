#include "sim/device/share_scheduler.hpp"

#include <cmath>
#include <utility>

namespace cotenant::sim {

ShareScheduler::Grid& ShareScheduler::enqueue(KernelQueue& queue) {
  const GridSpec& spec = queue.run->list->spec(queue.run->next);
  const double usable = static_cast<double>(queue.sms.count) / sm_count_;
  auto place = grids_.end();
  while (place != grids_.begin() && std::prev(place)->queue->priority > queue.priority) --place;
  ++kernel_count_;
  changed_ = true;
  if (std::ssize(clients_) <= queue.replica) clients_.resize(queue.replica + 1);
  const double block_room = usable / spec.wave_blocks;
  return *grids_.insert(place, {.queue = &queue,
                                .spec = &spec,
                                .usable = usable,
                                .block_room = block_room,
                                .wanted_room = block_room * std::min(spec.blocks, spec.wave_blocks),
                                .wanted_throughput = spec.busy_sms / sm_count_,
                                .last_wave_to_come = spec.waves > 1 && spec.blocks % spec.wave_blocks != 0});
}

void ShareScheduler::shrink_to_last_wave(Grid& grid) {
  grid.last_wave_to_come = false;
  grid.wanted_room = grid.block_room * (grid.spec->blocks % grid.spec->wave_blocks);
  grid.room = std::min(grid.room, grid.wanted_room);
  grid.filled = grid.room / grid.wanted_room;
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
  if (grid.last_wave_to_come && kernel.unplaced == 0) shrink_to_last_wave(grid);
  grid.end = kernel.end - (grid.last_wave_to_come ? grid.spec->block_time : 0ns);
}

Instant ShareScheduler::place(Instant now, Instant limit) {
  if (std::exchange(changed_, false)) {
    for (const Grid& grid : grids_) client_of(grid) = {};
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
    client_of(grid).room += grid.room;
    started += grid.room > 0 ? 1 : 0;
  }
  for (Grid& grid : grids_) {
    const double missing = grid.wanted_room - grid.room;
    if (missing <= 0) continue;
    Client& client = client_of(grid);
    const bool is_capped = grid.usable < 1;
    const double offered = is_capped ? std::min(free, grid.usable - client.room) : free;
    // Less than one block's room is of no use, which also absorbs rounding.
    const double least = 0.999 * grid.block_room;
    if (offered >= least && (grid.room > 0 || started < gpu_.concurrent_kernels)) {
      started += grid.room > 0 ? 0 : 1;
      const bool gets_all = offered >= missing - 0.001 * grid.block_room;
      const double taken = gets_all ? missing : offered;
      grid.room = gets_all ? grid.wanted_room : grid.room + taken;
      free -= taken;
      client.room += taken;
      grid.filled = grid.room / grid.wanted_room;
    }
    // Whoever is left wanting holds back those behind it, unless its client has filled its own share.
    const bool share_is_full = is_capped && grid.usable - client.room < least;
    if (grid.room < grid.wanted_room && !share_is_full) break;
  }
}

void ShareScheduler::set_speeds(Instant now) {
  for (const Grid& grid : grids_) client_of(grid).throughput += grid.wanted_throughput * grid.filled;
  const auto within_share = [&](const Grid& grid) {
    const double throughput = client_of(grid).throughput;
    return grid.usable < 1 && throughput > grid.usable ? grid.usable / throughput : 1;
  };
  double asked = 0;
  for (const Grid& grid : grids_) asked += grid.wanted_throughput * grid.filled * within_share(grid);
  const double granted = 1 / std::max(1.0, asked);
  for (Grid& grid : grids_) {
    const double speed = grid.filled * (grid.wanted_throughput > 0 ? granted * within_share(grid) : 1);
    if (speed == grid.speed) continue;
    if (grid.speed == 0) {
      log_.started(*grid.queue, *grid.spec, grid.ready, now);
      grid.queue->in_flight = true;
      grid.begin = now;
      const Duration last_wave = grid.last_wave_to_come ? grid.spec->block_time : 0ns;
      grid.end = now + scaled(grid.spec->time_alone() - last_wave, 1 / speed);
    } else {
      grid.end = now + std::max(1ns, scaled(grid.end - now, grid.speed / speed));
    }
    grid.speed = speed;
  }
}

void ShareScheduler::retire(Instant now, std::vector<KernelQueue*>& finished) {
  for (Grid& grid : grids_) {
    if (grid.end > now || !grid.last_wave_to_come) continue;
    shrink_to_last_wave(grid);
    grid.end = now + scaled(grid.spec->block_time, 1 / grid.speed);
    changed_ = true;
  }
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
    const double blocks = std::round(grid.wanted_room / grid.block_room);
    state.add(grid.spec->block, static_cast<std::int64_t>(blocks * grid.filled));
  }
  return state;
}

}  // namespace cotenant::sim
