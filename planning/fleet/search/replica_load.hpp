#pragma once

#include "planning/fleet/mix_judge.hpp"

namespace cotenant::planning {

// One replica on one type of GPU, in the few figures from which the screen works. Times are in seconds.
struct ReplicaLoad {
  // Shares of the GPU.
  double memory = 0;
  double clients = 0;
  // It does not pile up work: a closed loop waits, and batches grow.
  bool yields = false;
  double request = 0;
  double on_gpu = 0;  // Of a request, with a switch for each turn.
  double turns = 1;
  double requests_per_second = 0;  // Of one instance.
  double instances = 1;
  // Its rate in each part of the time, over its mean. Only a log has several parts.
  std::vector<double> shape{1};
  // Alone on the GPU.
  double tail = 0;
  Strain strain;
  bool needs_own_gpu = false;
  bool has_rules = false;

  [[nodiscard]] double gpu_share() const { return requests_per_second * instances * on_gpu; }
  [[nodiscard]] double shape_at(std::size_t part) const { return shape.size() == 1 ? 1 : shape[part]; }
};

// Of a share that holds alone on that type.
ReplicaLoad load_of(MixJudge& judge, int type, Share share, Margin margin);

}  // namespace cotenant::planning
