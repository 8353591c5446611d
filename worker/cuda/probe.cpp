#include "worker/probe.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <cstdlib>
#include <vector>

#include "base/readable.hpp"
#include "worker/cuda/handles.hpp"
#include "worker/errors.hpp"

namespace cotenant::worker {
namespace {

using cuda::check;

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string visibility_note() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible == nullptr ? "" : fmt::format(" (CUDA_VISIBLE_DEVICES is \"{}\")", visible);
}

int count_gpus() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) {
    throw EnvironmentError(
        "no NVIDIA driver: libcuda.so.1 cannot be loaded. Install the driver, start the container with a "
        "GPU, or use --device virtual");
  }
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw EnvironmentError(
        fmt::format("the NVIDIA driver supports CUDA up to {}, and this cotenant was built with CUDA {}. "
                    "Update the driver, or build with an older CUDA Toolkit",
                    version_text(driver), version_text(CUDART_VERSION)));
  }
  if (status == cudaErrorNoDevice) {
    throw EnvironmentError(
        fmt::format("the NVIDIA driver shows no GPU{}. See what nvidia-smi lists, or use --device virtual",
                    visibility_note()));
  }
  if (status != cudaSuccess) {
    throw EnvironmentError(fmt::format("CUDA cannot start{}: {} ({}). See whether nvidia-smi works",
                                       visibility_note(), cudaGetErrorString(status),
                                       cudaGetErrorName(status)));
  }
  return count;
}

cudaDeviceProp properties_of(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "reading the GPU's properties");
  return properties;
}

std::string uuid_of(const cudaDeviceProp& properties) {
  std::string text = "GPU";
  for (int place = 0; place < 16; ++place) {
    if (place == 0 || place == 4 || place == 6 || place == 8 || place == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(properties.uuid.bytes[place]));
  }
  return text;
}

int ordinal_of(const GpuChoice& choice) {
  const int count = count_gpus();
  if (choice.uuid.empty()) {
    if (choice.ordinal < count) return choice.ordinal;
    throw EnvironmentError(fmt::format("there is no cuda:{}: CUDA sees {}{}, numbered from 0", choice.ordinal,
                                       counted(count, "GPU"), visibility_note()));
  }
  std::vector<int> matches;
  std::string all;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    const std::string uuid = uuid_of(properties_of(ordinal));
    if (boost::istarts_with(uuid, choice.uuid)) matches.push_back(ordinal);
    all += " " + uuid;
  }
  if (matches.size() == 1) return matches.front();
  throw EnvironmentError(fmt::format("{} visible GPU has a UUID that begins {}{}. They are:{}",
                                     matches.empty() ? "no" : "more than one", choice.uuid, visibility_note(),
                                     all));
}

ComputeMode compute_mode_of(int ordinal) {
  int mode = 0;
  check(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, ordinal), "reading the compute mode");
  if (mode == cudaComputeModeDefault) return ComputeMode::shared;
  return mode == cudaComputeModeProhibited ? ComputeMode::prohibited : ComputeMode::exclusive_process;
}

Bytes bytes(std::size_t count) {
  return {static_cast<std::int64_t>(count)};
}

}  // namespace

GpuFacts find_gpu(const GpuChoice& choice) {
  const int ordinal = ordinal_of(choice);
  const cudaDeviceProp card = properties_of(ordinal);
  GpuFacts gpu{
      .ordinal = ordinal,
      .capability_major = card.major,
      .capability_minor = card.minor,
      .compute_mode = compute_mode_of(ordinal),
      .preempts = card.computePreemptionSupported != 0,
      .sm_count = card.multiProcessorCount,
      .sm = {.threads = card.maxThreadsPerMultiProcessor,
             .blocks = card.maxBlocksPerMultiProcessor,
             .registers = card.regsPerMultiprocessor,
             .shared_memory = bytes(card.sharedMemPerMultiprocessor),
             .threads_per_block = card.maxThreadsPerBlock,
             .shared_memory_per_block = bytes(std::max(card.sharedMemPerBlock, card.sharedMemPerBlockOptin)),
             .reserved_shared_memory = bytes(card.reservedSharedMemPerBlock),
             // As in the toolkit's cuda_occupancy.h.
             .shared_memory_unit = bytes(card.major >= 8 ? 128 : 256),
             .partitions = card.major == 6 && card.minor == 0 ? 2 : 4},
      .copy_engines = card.asyncEngineCount,
      .memory = bytes(card.totalGlobalMem)};
  gpu.name.assign(card.name);
  gpu.uuid.assign(uuid_of(card));
  return gpu;
}

void enter_gpu(GpuFacts& gpu) {
  if (gpu.compute_mode == ComputeMode::prohibited) {
    throw EnvironmentError(
        "the GPU's compute mode is Prohibited, so no process may use it. An administrator can allow it with "
        "`nvidia-smi -c DEFAULT`");
  }
  const cudaError_t status = cudaSetDevice(gpu.ordinal);
  if (status == cudaErrorDevicesUnavailable) {
    throw EnvironmentError(gpu.compute_mode == ComputeMode::exclusive_process
                               ? "the GPU's compute mode is Exclusive_Process, and another process holds it. "
                                 "An administrator can allow sharing with `nvidia-smi -c DEFAULT`"
                               : "the GPU is busy or unavailable. See what nvidia-smi says of it");
  }
  check(status, "creating a context");

  int least_urgent = 0;
  check(cudaDeviceGetStreamPriorityRange(&least_urgent, &gpu.most_urgent_priority),
        "reading the stream priorities");
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "reading the free memory");
  gpu.free_memory = bytes(free);
}

}  // namespace cotenant::worker
