#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "sim/simulate.hpp"
#include "timeline/name_table.hpp"
#include "timeline/sink.hpp"
#include "workloads/prepare.hpp"

namespace cotenant::testing {

// The files of configs/behaviours that are about where and when blocks run, and that an H100 can play.
inline constexpr std::array block_behaviours{
    "09-streams-overlap",        "10-streams-are-not-sliced", "11-freed-slots",
    "12-concurrent-kernels",     "13-priority-in-a-context",  "14-starvation",
    "15-child-and-tail-launches"};

// Each kernel's blocks in the order in which they started, on a clock that starts with the first of all.
inline std::map<std::string, std::vector<BlockRecord>> blocks_by_kernel(const StoredTimeline& timeline,
                                                                        const NameTable& names) {
  std::vector<BlockRecord> blocks = timeline.all<BlockRecord>();
  std::ranges::sort(blocks, {}, &BlockRecord::begin);
  std::map<std::string, std::vector<BlockRecord>> kernels;
  for (BlockRecord block : blocks) {
    block.begin -= blocks.front().begin - run_start;
    block.end -= blocks.front().begin - run_start;
    kernels[names.name_of(block.kernel)].push_back(block);
  }
  return kernels;
}

// The worst difference between a block's measured and simulated start, as a share of its simulated start. The
// blocks of a first wave start at about zero, so theirs is a share of their own length. 1 if a block is
// missing.
inline double worst_block_start_error(const std::string& file, const StoredTimeline& measured,
                                      const NameTable& measured_names) {
  NameTable names;
  StoredTimeline simulated(Detail::blocks);
  sim::simulate(workloads::load_scenario(file), names, simulated);
  auto real = blocks_by_kernel(measured, measured_names);
  double worst = 0;
  for (const auto& [kernel, blocks] : blocks_by_kernel(simulated, names)) {
    if (real[kernel].size() != blocks.size()) return 1;
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      const BlockRecord& block = blocks[index];
      const Duration error = std::chrono::abs(real[kernel][index].begin - block.begin);
      worst = std::max(worst, ratio(error, std::max(block.begin - run_start, block.end - block.begin)));
    }
  }
  return worst;
}

}  // namespace cotenant::testing
