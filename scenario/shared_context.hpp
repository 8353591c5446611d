#pragma once

#include "scenario/scenario.hpp"

// The rules of the modes in which all replicas run in one hardware context: MPS, and one process.
namespace cotenant {

// Kernels of different replicas then share the SMs, and the GPU never switches between them.
constexpr bool shares_context(Sharing sharing) {
  return sharing == Sharing::mps || sharing == Sharing::one_process;
}

// Before Volta, MPS ignores a client's thread percentage.
constexpr bool limits_mps_threads(const GpuProfile& gpu) {
  return gpu.generation >= Generation::volta;
}

// The SMs that an MPS client with this thread percentage may use, as its multiProcessorCount reports them.
int mps_client_sms(const GpuProfile& gpu, int thread_percent);

// What the MPS server holds in a simulation. It counts against the card, and against no client's limit.
Bytes mps_server_memory(const Scenario& scenario);

}  // namespace cotenant
