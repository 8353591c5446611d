#include "importers/triton/triton_tenant.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/readable.hpp"
#include "importers/triton/solo_time.hpp"
#include "scenario/limits.hpp"

namespace cotenant::importers {
namespace {

// A GPU below this utilisation did none of the model's work.
constexpr double idle_utilisation = 0.005;

bool is_same_measurement(const LoadRow& left, const LoadRow& right) {
  if (left.model.empty()) return &left == &right;
  return std::tie(left.batch, left.concurrency, left.request_rate) ==
         std::tie(right.batch, right.concurrency, right.request_rate);
}

// The utilisation is the whole card's, so it is taken only where it can be the model's own.
void add_gpu_active(TritonTenant::Size& size, const LoadRow& solo, int batch, const TritonModel& model,
                    std::vector<std::string>& warnings) {
  std::vector<Sourced<double>> busy;
  for (const LoadRow* row : model.gpu_rows) {
    if (!is_same_measurement(*row, solo)) continue;
    for (const GpuReading& gpu : row->gpus) {
      if (gpu.utilisation > idle_utilisation)
        busy.push_back({*gpu.utilisation, row->where, "GPU Utilization"});
    }
  }
  const double rate = solo.inferences_per_second.value_or(0) / batch;
  if (busy.empty() || rate < limits::lowest_rate || rate > limits::highest_rate) return;
  const auto leave_out = [&](const std::string& why) {
    warnings.push_back(located(busy.front().where, "the GPU Utilization is left out: " + why));
  };
  if (busy.size() > 1) return leave_out("several GPUs were busy");
  // Triton samples it once a second, in whole percent.
  constexpr double coarse_utilisation = 0.05;
  if (busy.front().value < coarse_utilisation) return leave_out("below 5% it is too coarse");
  const Duration on_gpu = from_seconds(busy.front().value / rate);
  constexpr double leeway = 1.15;
  if (on_gpu > scaled(size.solo_latency.value, leeway)) {
    return leave_out(fmt::format("it means {} on the GPU for a request of {}, so the card did other work too",
                                 readable(on_gpu), readable(size.solo_latency.value)));
  }
  size.gpu_active = busy.front();
  size.at = {rate, solo.where, batch > 1 ? "the throughput, in batches" : "the throughput"};
}

std::optional<Sourced<Bytes>> memory_of_model(const TritonModel& model) {
  // Triton's default pool is in the idle server's figure, and is no part of a context.
  constexpr Bytes server_pool = mebibyte * 64;
  std::map<std::string, Sourced<Bytes>> idle;
  for (const LoadRow* row : model.idle_rows) {
    for (const GpuReading& gpu : row->gpus) {
      if (gpu.memory > server_pool) idle[gpu.gpu] = {*gpu.memory, row->where};
    }
  }
  std::optional<Sourced<Bytes>> most;
  for (const LoadRow* row : model.gpu_rows) {
    for (const GpuReading& gpu : row->gpus) {
      if (!gpu.memory) continue;
      Sourced<Bytes> used{*gpu.memory, row->where, "the most in use on the whole card, with the context"};
      if (const auto before = idle.find(gpu.gpu);
          before != idle.end() && before->second.value <= used.value) {
        used.value += server_pool - before->second.value;
        used.how = fmt::format(
            "the most in use on the card, less the idle server's ({}:{}) but for its reserve of 64 MiB",
            before->second.where.file, before->second.where.line);
      }
      if (!most || used.value > most->value) most = used;
    }
  }
  return most;
}

std::optional<Sourced<int>> instances_of_model(const TritonModel& model, std::vector<std::string>& warnings) {
  if (model.config != nullptr) return model.config->instances;
  if (model.rows.empty() || !model.rows.front()->instances) return std::nullopt;
  const LoadRow& row = *model.rows.front();
  std::set<std::string> gpus;
  for (const auto* rows : {&model.gpu_rows, &model.idle_rows}) {
    for (const LoadRow* each : *rows) {
      for (const GpuReading& gpu : each->gpus) gpus.insert(gpu.gpu);
    }
  }
  if (gpus.empty() && *row.instances > 1) {
    warnings.push_back(located(row.where,
                               "the Instance Group is left out: it counts over all GPUs, whose number only "
                               "metrics-model-gpu.csv gives"));
    return std::nullopt;
  }
  const int count = std::max(1, static_cast<int>(gpus.size()));
  return Sourced<int>{std::clamp(*row.instances / count, 1, limits::instances_of_replica), row.where,
                      "Instance Group, on " + counted(count, "GPU")};
}

void add_batching(TritonTenant& tenant, const TritonConfig::DynamicBatching& batching,
                  int inputs_of_request) {
  Sourced<int> largest = batching.largest;
  largest.value = std::min(largest.value / inputs_of_request, limits::batch_size);
  if (largest.value <= 1) return;
  if (tenant.sizes.size() > 1 && tenant.sizes.back().requests < largest.value) {
    largest.value = tenant.sizes.back().requests;
    tenant.warnings.push_back(located(
        largest.where, fmt::format("Triton makes batches of up to {}, but the largest that was measured "
                                   "has {}, so the scenario stops there",
                                   batching.largest.value, largest.value * inputs_of_request)));
  }
  if (largest.value != batching.largest.value) largest.how += fmt::format(" is {}", batching.largest.value);
  tenant.max_size = largest;
  tenant.max_delay = batching.max_delay;
}

}  // namespace

TritonTenant tenant_of(const TritonModel& model) {
  TritonTenant tenant{.memory = memory_of_model(model)};
  const std::map<int, SoloTime> times =
      model.rows.empty() ? std::map<int, SoloTime>{} : solo_times(model.rows, model.config);
  const int inputs_of_request = times.empty() ? 1 : times.begin()->first;
  const auto warn = [&](const SoloTime& time, const std::string& problem) {
    tenant.warnings.push_back(located(time.latency.where, problem));
  };
  if (inputs_of_request > 1) {
    warn(times.begin()->second,
         fmt::format("no smaller batch was measured, so a request is taken to have {} inputs",
                     inputs_of_request));
  }
  if (!times.empty() && times.begin()->second.is_the_clients) {
    warn(times.begin()->second,
         "has only the client's time, which includes the network and any queue delay, so the solo latency is "
         "too long. perf_analyzer's own CSV has the server's");
  }
  for (const auto& [batch, time] : times) {
    if (batch % inputs_of_request != 0 || batch / inputs_of_request > limits::batch_size) {
      warn(time, fmt::format("is left out: {} inputs are no batch of up to {} such requests", batch,
                             limits::batch_size));
      continue;
    }
    tenant.sizes.push_back({.requests = batch / inputs_of_request, .solo_latency = time.latency});
    add_gpu_active(tenant.sizes.back(), *time.row, batch, model, tenant.warnings);
  }
  tenant.instances = instances_of_model(model, tenant.warnings);
  if (model.config != nullptr && model.config->batching)
    add_batching(tenant, *model.config->batching, inputs_of_request);
  return tenant;
}

}  // namespace cotenant::importers
