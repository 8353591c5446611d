#pragma once

#include "sim/device/kernel_scheduler.hpp"
#include "sim/kernel_log.hpp"

namespace cotenant::sim {

// For real programs' kernels. A trace does not tell when each block ran, and real blocks that share an SM
// slow each other where timed ones do not. So a kernel here holds a share of the card's room, in place of
// blocks on SMs, and asks for a share of its throughput; where more is asked than there is, all slow down
// alike. An MPS client with a thread percentage gets no more of either than its share, for all its kernels
// together.
class ShareScheduler final : public KernelScheduler {
 public:
  ShareScheduler(const GpuProfile& gpu, int sm_count, bool crowding, const KernelLog& log)
      : gpu_(gpu), sm_count_(sm_count), crowding_(crowding), log_(log) {}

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
    Instant ready;
    Instant begin = never;
    // Shares of all the SMs.
    double usable = 1;  // By its replica.
    double block_room = 0;
    double wanted_room = 0;
    double room = 0;
    double wanted_throughput = 0;
    double filled = 0;  // Of the room that it wants.
    // A timed kernel's last wave may leave room for others, so it is played on its own. Until then, `end` is
    // that of the full waves.
    bool last_wave_to_come = false;
    // Against its speed alone. At 0 it has not started.
    double speed = 0;
    Instant end = never;
  };

  // What the kernels of one replica have together, in shares of all the SMs.
  struct Client {
    double room = 0;
    double throughput = 0;
  };

  Grid& enqueue(KernelQueue& queue);
  static void shrink_to_last_wave(Grid& grid);
  [[nodiscard]] Client& client_of(const Grid& grid) { return clients_[grid.queue->replica]; }
  void hand_out_room();
  void set_speeds(Instant now);

  const GpuProfile& gpu_;
  int sm_count_;
  bool crowding_;
  const KernelLog& log_;
  std::vector<Grid> grids_;      // In the order in which they get room.
  std::vector<Client> clients_;  // By replica.
  bool changed_ = false;
};

}  // namespace cotenant::sim
