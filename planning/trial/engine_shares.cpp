#include "planning/trial/engine_shares.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/readable.hpp"
#include "serving/llm/token_draw.hpp"
#include "sim/sharing/mig_layout.hpp"
#include "workloads/demand.hpp"
#include "workloads/llm/llm_tenant.hpp"

namespace cotenant::planning {
namespace {

// For each engine: its CUDA graphs and workspaces are estimates, and lie outside what vLLM keeps to.
constexpr Bytes engine_reserve = mebibyte * 512;
// The highest at which the memory model was compared with vLLM. Only an engine that needs more gets more.
constexpr int highest_usual_percent = 95;

double mean_length(const TokenLength& length) {
  if (!length.median) return (length.least + length.most) / 2.0;
  const double spread = serving::log_spread(length);
  return std::clamp<double>(*length.median * std::exp(spread * spread / 2), length.least, length.most);
}

std::pair<double, double> mean_input_and_output(const Tokens& tokens) {
  if (!tokens.samples) return {mean_length(tokens.input), mean_length(tokens.output)};
  double input = 0;
  double output = 0;
  for (const TokenCounts& request : *tokens.samples) {
    input += request.input;
    output += request.output;
  }
  const auto requests = static_cast<double>(tokens.samples->size());
  return {input / requests, output / requests};
}

// In bytes, for the requests that one replica serves at once at a busy moment. It only sets the engines'
// proportions, and the trial shows whether they do.
double wanted_kv_cache(const Tenant& tenant, const GpuProfile& gpu, int max_num_seqs, int engines) {
  const Llm& llm = *tenant.llm;
  const importers::ModelShape& shape = llm.model->shape;
  const auto [input, output] = mean_input_and_output(llm.tokens);
  double at_once = 0;
  if (const auto* loop = std::get_if<ClosedLoop>(&tenant.arrivals)) {
    at_once = loop->clients.value_or(1);
  } else {
    const workloads::PassCost cost(shape, gpu, llm.model->fit.traits, llm.settings.enforce_eager);
    const double pass = to_seconds(cost.time_of({.tokens = 1, .sequences = 1})) * engines;
    const double mean = *workloads::rate_of(tenant) * workloads::peak_to_mean(tenant, 1min) * output * pass;
    at_once = mean + 3 * std::sqrt(mean);
  }
  const std::int64_t tokens = std::llround(input + output);
  const auto blocks = static_cast<double>(workloads::blocks_held(shape, llm.settings.block_size, tokens, 1));
  return std::clamp<double>(at_once, 1, max_num_seqs) * blocks * llm.settings.block_size *
         static_cast<double>(shape.kv_per_token_and_layer.count) * shape.layers;
}

int least_percent(const importers::ModelShape& shape, const workloads::EngineLimits& limits, Bytes card) {
  constexpr double far_too_much = 1e6;
  return static_cast<int>(
      std::min(std::ceil(100 * workloads::least_utilization(shape, limits, card)), far_too_much));
}

// The memory of a card or of a MIG instance, and those who take from it.
class MemoryPool {
 public:
  MemoryPool(const Scenario& scenario, Bytes total, double headroom, std::optional<Bytes> replica_limit)
      : gpu_(scenario.gpu.get()),
        total_(total),
        usable_(1 - headroom),
        replica_limit_(replica_limit),
        left_(usable_part(total) - mps_server_memory(scenario)) {}

  void add(const Tenant& tenant, int replicas) {
    left_ = left_ - gpu_->context_memory * replicas;
    if (!has_engine(tenant)) {
      left_ = left_ - most_held_by(tenant, total_) * replicas;
      return;
    }
    engines_ += replicas;
    const Llm& llm = *tenant.llm;
    const workloads::EngineLimits limits =
        workloads::limits_of(llm.settings, llm.model->shape, *gpu_, total_);
    const std::optional<double> stated = llm.settings.gpu_memory_utilization;
    const workloads::EngineMemory memory =
        workloads::divide_memory(llm.model->shape, limits, stated.value_or(1), total_);
    const Bytes outside = memory.outside + engine_reserve;
    left_ = left_ - (outside + part(stated.value_or(0))) * replicas;
    if (!stated) return add_claim(tenant, replicas, limits, gpu_->context_memory + outside);
    if (!memory.cannot_start.empty()) refuse(tenant, memory.cannot_start);
  }

  MemoryDivision divide() && {
    if (claims_.empty()) return std::move(division_);
    for (Claim& claim : claims_)
      claim.weight = wanted_kv_cache(*claim.tenant, *gpu_, claim.max_num_seqs, engines_);
    if (taken_at(0) > left_ && !division_.miss) {
      division_.miss = {Limit::memory, "",
                        fmt::format("the LLM servers need {} to start, and {} is left for them",
                                    readable(taken_at(0)), readable(std::max(left_, Bytes{})))};
    }
    // All rise together, so that equal engines get equal shares, and what one cannot take goes to the others.
    double low = 0;
    double high = 100 / std::ranges::min(claims_, {}, &Claim::weight).weight;
    for (int halving = 0; halving < 64; ++halving) {
      const double middle = (low + high) / 2;
      (taken_at(middle) <= left_ ? low : high) = middle;
    }
    for (const Claim& claim : claims_) division_.shares[claim.tenant->name] = claim.percent_at(low);
    return std::move(division_);
  }

 private:
  struct Claim {
    const Tenant* tenant = nullptr;
    int replicas = 0;
    int max_num_seqs = 0;
    int least = 0;
    int most = 0;
    double weight = 0;

    [[nodiscard]] int percent_at(double level) const {
      return static_cast<int>(std::min<double>(least + level * weight, most));
    }
  };

  [[nodiscard]] Bytes part(double share) const {
    return {std::llround(std::ceil(share * static_cast<double>(total_.count)))};
  }
  [[nodiscard]] Bytes usable_part(Bytes size) const {
    return {static_cast<std::int64_t>(usable_ * static_cast<double>(size.count))};
  }

  [[nodiscard]] Bytes taken_at(double level) const {
    Bytes taken;
    for (const Claim& claim : claims_) taken += part(claim.percent_at(level) / 100.0) * claim.replicas;
    return taken;
  }

  void add_claim(const Tenant& tenant, int replicas, const workloads::EngineLimits& limits, Bytes outside) {
    const importers::ModelShape& shape = tenant.llm->model->shape;
    const Bytes room = std::max(usable_part(replica_limit_.value_or(total_)) - outside, Bytes{});
    const auto possible = static_cast<int>(100 * room.count / total_.count);
    const int needed = least_percent(shape, limits, total_);
    if (needed > possible) {
      refuse(tenant,
             fmt::format("it needs {} for its weights ({}), its activations and one request of "
                         "max_model_len {}, and {} leaves it {}",
                         readable(part(needed / 100.0)), readable(shape.weights), limits.max_model_len,
                         replica_limit_ && *replica_limit_ < total_ - mebibyte ? "the platform's MPS limit"
                         : total_ == gpu_->memory                              ? "the GPU"
                                                                               : "its MIG instance",
                         readable(part(possible / 100.0))));
    }
    const int least = std::min(needed, 100);
    claims_.push_back({.tenant = &tenant,
                       .replicas = replicas,
                       .max_num_seqs = limits.max_num_seqs,
                       .least = least,
                       .most = std::max(least, std::min(possible, highest_usual_percent))});
  }

  void refuse(const Tenant& tenant, const std::string& cause) {
    if (!division_.miss)
      division_.miss = {Limit::memory, tenant.name, fmt::format("{} cannot start: {}", tenant.name, cause)};
  }

  const GpuProfile* gpu_;
  Bytes total_;
  double usable_;
  std::optional<Bytes> replica_limit_;
  Bytes left_;  // For the claims.
  int engines_ = 0;
  std::vector<Claim> claims_;
  MemoryDivision division_;
};

}  // namespace

bool has_engine(const Tenant& tenant) {
  return tenant.llm && tenant.llm->model;
}

void MemoryDivision::also_hold(const MemoryDivision& other) {
  if (!miss) miss = other.miss;
  for (const auto& [tenant, percent] : other.shares) {
    int& known = shares.try_emplace(tenant, percent).first->second;
    known = std::min(known, percent);
  }
}

MemoryDivision divide_among_engines(const Scenario& scenario, double headroom,
                                    std::optional<Bytes> replica_memory_limit) {
  if (!scenario.mode().partitions) {
    MemoryPool card(scenario, scenario.gpu->memory, headroom, replica_memory_limit);
    for (const Tenant& tenant : scenario.tenants) card.add(tenant, tenant.replicas);
    return std::move(card).divide();
  }
  MemoryDivision division;
  const std::vector<Replica> replicas = replicas_of(scenario);
  for (const sim::MigInstance& instance : sim::mig_layout(scenario)) {
    std::map<int, int> counts;
    for (const ReplicaIndex replica : instance.replicas) ++counts[replicas[replica].tenant];
    MemoryPool pool(scenario, instance.profile->memory, headroom, std::nullopt);
    for (const auto& [tenant, count] : counts) pool.add(scenario.tenants[tenant], count);
    division.also_hold(std::move(pool).divide());
  }
  return division;
}

void state_shares(Scenario& scenario, const EngineShares& shares) {
  for (Tenant& tenant : scenario.tenants) {
    if (const auto share = shares.find(tenant.name); share != shares.end())
      tenant.llm->settings.gpu_memory_utilization = share->second / 100.0;
  }
}

void restart_engines(Scenario& scenario) {
  for (Tenant& tenant : scenario.tenants) {
    if (has_engine(tenant)) workloads::start_engine(tenant, scenario.gpu.get(), scenario.mode().partitions);
  }
}

Bytes least_engine_memory(const Llm& llm, const GpuProfile& gpu, bool partitioned) {
  const importers::ModelShape& shape = llm.model->shape;
  // All else depends on the instance.
  if (partitioned) return shape.weights;
  const workloads::EngineLimits limits = workloads::limits_of(llm.settings, shape, gpu, gpu.memory);
  const double share =
      llm.settings.gpu_memory_utilization.value_or(least_percent(shape, limits, gpu.memory) / 100.0);
  return workloads::divide_memory(shape, limits, share, gpu.memory).held();
}

}  // namespace cotenant::planning
