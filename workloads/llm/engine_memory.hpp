#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "importers/llm/model_shape.hpp"

// How vLLM V1 divides a card's memory when it starts. docs/accuracy.md says how well this agrees with it.
// `card_memory` is always the total that CUDA reports, of the card or of the MIG instance.
namespace cotenant::workloads {

// Every figure is at least 1.
struct EngineLimits {
  int max_num_seqs = 0;
  int max_num_batched_tokens = 0;
  int max_model_len = 0;
  int block_size = 16;
  bool enforce_eager = false;
  // From version 0.21 on, vLLM takes the room for CUDA graphs out of the KV cache.
  bool graphs_in_budget = false;
};

// The defaults of `vllm serve` on that card.
EngineLimits default_limits(const importers::ModelShape& shape, Bytes card_memory,
                            std::string_view card_name);

struct EngineMemory {
  Bytes weights;
  Bytes activations;  // With the libraries' workspaces, and the CUDA graphs if they are in the budget.
  Bytes kv_cache;
  Bytes outside;  // CUDA graphs, which gpu_memory_utilization does not cover. Without the CUDA context.
  std::int64_t kv_blocks = 0;  // Each holds block_size tokens of all layers.
  std::string cannot_start;    // Empty, or why not and what would help.

  [[nodiscard]] Bytes held() const { return weights + activations + kv_cache + outside; }
};

EngineMemory divide_memory(const importers::ModelShape& shape, const EngineLimits& limits,
                           double gpu_memory_utilization, Bytes card_memory);

// The gpu_memory_utilization at which the engine just starts. Above 1 if the card is too small.
double least_utilization(const importers::ModelShape& shape, const EngineLimits& limits, Bytes card_memory);

// The most blocks that a request of `tokens` holds while a step computes `in_step` of them. A layer with a
// sliding window gives back what lies before it, which counts here as a share of a block.
std::int64_t blocks_held(const importers::ModelShape& shape, int block_size, std::int64_t tokens,
                         std::int64_t in_step);

}  // namespace cotenant::workloads
