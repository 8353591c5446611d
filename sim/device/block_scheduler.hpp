#pragma once

#include <list>
#include <vector>

#include "sim/device/kernel_scheduler.hpp"
#include "sim/kernel_log.hpp"

namespace cotenant::sim {

// For kernels that compute for a stated time: places each block on an SM.
class BlockScheduler final : public KernelScheduler {
 public:
  // `crowding`: other replicas use these SMs too, so what a kernel loses here is put on record.
  BlockScheduler(const GpuProfile& gpu, int sm_count, bool crowding, bool skip_ahead, const KernelLog& log);

  void admit(KernelQueue& queue, Instant ready) override;
  void adopt(KernelQueue& queue, const KernelInFlight& kernel) override;
  Instant place(Instant now, Instant limit) override;
  void retire(Instant now, std::vector<KernelQueue*>& finished) override;
  void delay(Duration time) override;
  void drop(ReplicaIndex replica) override;
  [[nodiscard]] ResidentState resident_state() const override;

 private:
  struct Grid {
    KernelQueue* queue = nullptr;
    const GridSpec* spec = nullptr;
    Grid* parent = nullptr;
    Instant ready;
    Instant begin = never;
    Instant end;  // Of its own last block so far.
    int unplaced = 0;
    int resident = 0;
    int live_children = 0;
    int tails_left = 0;
    bool barrier_open = true;
  };

  // Blocks of one grid that started together, and so end together.
  struct Wave {
    Grid* grid = nullptr;
    Instant begin;
    Instant end;
    int first_block = 0;
    int blocks = 0;
    std::vector<Share> shares;
  };

  Grid& enqueue(const Grid& grid);
  Wave& add_wave(Grid& grid, Instant now);
  void remove_wave(std::size_t index);
  [[nodiscard]] int placeable(const Grid& grid, Instant now) const;
  void place_blocks(Grid& grid, int wanted, Instant now);
  // While nothing else happens before `horizon`, blocks that end are replaced in their slots by more of their
  // grid.
  void skip_waves(Instant horizon);
  void open_barrier(Grid& grid, Instant now);
  void end_wave(const Wave& wave, Instant now);
  void launch_child(Grid& parent, Instant now);
  void finish_if_done(Grid& grid, Instant now, std::vector<KernelQueue*>& finished);

  const GpuProfile& gpu_;
  int sm_count_;
  bool crowding_;
  bool skip_ahead_;
  const KernelLog& log_;
  SmArray sms_;
  std::list<Grid> grids_;  // In the order in which they place blocks.
  std::list<Grid> spare_grids_;
  // Only the first `wave_count_` are resident; the rest keep their memory for reuse.
  std::vector<Wave> waves_;
  std::size_t wave_count_ = 0;
  int started_grids_ = 0;
  int child_grids_ = 0;
};

}  // namespace cotenant::sim
