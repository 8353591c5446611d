# Written by `cotenant calibrate`, under driver 580.178.04.
# host.blocking_wake varies with the host, from 168 to 294 us in four calibrations; this is their lower median.
# The assumed host constants were chosen, not read off one experiment: see docs/architecture.md.
version: 1
name: "NVIDIA H100 80GB HBM3"
generation: {measured: hopper}
sm_count: {measured: 132}
sm_order: {measured: [124, 125, 126, 127, 128, 129, 130, 131, 0, 1, 16, 17, 32, 33, 48, 49, 2, 3, 18, 19, 34, 35, 50, 51, 64, 65, 78, 79, 92, 93, 106, 107, 4, 5, 20, 21, 36, 37, 52, 53, 66, 67, 80, 81, 94, 95, 108, 109, 6, 7, 22, 23, 38, 39, 54, 55, 68, 69, 82, 83, 96, 97, 110, 111, 8, 9, 24, 25, 40, 41, 56, 57, 70, 71, 84, 85, 98, 99, 112, 113, 10, 11, 26, 27, 42, 43, 58, 59, 72, 73, 86, 87, 100, 101, 114, 115, 12, 13, 28, 29, 44, 45, 60, 61, 74, 75, 88, 89, 102, 103, 116, 117, 120, 121, 14, 15, 30, 31, 46, 47, 62, 63, 76, 77, 90, 91, 104, 105, 118, 119, 122, 123]}
placement: {published: most-room}
concurrent_kernels: {measured: 128}
most_urgent_priority: {measured: -5}
dynamic_parallelism: {published: parents-cannot-wait}
kernel_gap: {measured: 1936ns}
traced_kernel_gap: {measured: 1.05us}
graph_kernel_gap: {measured: 100ns}
child_launch: {measured: 6464ns}
memory: {measured: 81079MiB}
context_memory: {measured: 527MiB}
copy_engines: {measured: 3}
copy_latency: {measured: 16985ns}
pinned_bandwidth: {measured: 54.2GB/s}
pageable_bandwidth: {measured: 8.5GB/s}
device_bandwidth: {measured: 1497.2GB/s}
mig:
  published:
    - {name: "1g.10gb", sms: 16, memory: 9.75GiB, copy_engines: 1, compute_slices: 1, memory_slices: 1, starts: [0, 1, 2, 3, 4, 5, 6]}
    - {name: "1g.20gb", sms: 26, memory: 21066814587B, copy_engines: 1, compute_slices: 1, memory_slices: 2, starts: [0, 2, 4, 6]}
    - {name: "2g.20gb", sms: 32, memory: 21066814587B, copy_engines: 2, compute_slices: 2, memory_slices: 2, starts: [0, 2, 4]}
    - {name: "3g.40gb", sms: 60, memory: 39.5GiB, copy_engines: 3, compute_slices: 3, memory_slices: 4, starts: [0, 4]}
    - {name: "4g.40gb", sms: 64, memory: 39.5GiB, copy_engines: 4, compute_slices: 4, memory_slices: 4, starts: [0]}
    - {name: "7g.80gb", sms: 132, memory: 84954453115B, copy_engines: 8, compute_slices: 7, memory_slices: 8, starts: [0]}
sm:
  threads: {measured: 2048}
  blocks: {measured: 32}
  registers: {measured: 65536}
  shared_memory: {measured: 228KiB}
  threads_per_block: {measured: 1024}
  shared_memory_per_block: {measured: 227KiB}
  reserved_shared_memory: {measured: 1KiB}
  shared_memory_unit: {published: 128B}
  register_unit: {published: 256}
  partitions: {published: 4}
speed:
  compute_rate: {published: 989TFLOP/s}
  clock: {published: 1980MHz}
  memory_bandwidth: {published: 3.35TB/s}
  # H100s and H200s held 755 to 786 TFLOP/s: Stas Bekman's Machine Learning Engineering Open Book.
  sustained_share: {published: 0.78}
contention:
  kernel_latency: {measured: 1.2us}
  dispatch: {measured: 600ns}
  usable_bandwidth: {measured: 0.9}
slicing:
  preempts: {measured: true}
  slice: {measured: 2092183ns}
  preempt_switch: {measured: 147887ns}
  idle_switch: {measured: 137088ns}
  full_registers_switch: {measured: 84038ns}
  full_shared_memory_switch: {measured: 31254ns}
  one_warp_switch: {measured: 185848ns}
  preempt_loss: {measured: 16876ns}
  restore_share: {measured: 0.41}
  short_slice: {assumed: 1ms}
  medium_slice: {assumed: 10ms}
  long_slice: {assumed: 30ms}
host:
  launch: {measured: 4044ns}
  launch_to_start: {measured: 2199ns}
  spin_wake: {measured: 4072ns}
  blocking_wake: {measured: 245226ns}
  blocking_cpu: {measured: 50607ns}
  alloc: {measured: 168575ns}
  alloc_pinned: {measured: 871532ns}
  free: {measured: 87061ns}
  cold: {measured: 500us}
  cold_after: {assumed: 2ms}
  beside_copy: {assumed: 1.2}
  beside_others: {assumed: 1.15}
  shared_lock: {measured: 1.4}
  variation: {assumed: 0.05}
driver:
  launch_queue: {measured: 1022}
  batches_launches: {measured: false}
  local_memory_reserve: {assumed: 1KiB}
  mps_clients: {published: 48}
  small_pinned_upload: {measured: 24KiB}
  small_pageable_upload: {measured: 64KiB}
checked:
  - {sharing: time-slicing, median_error: 0.01, worst_error: 0.112}
  - {sharing: mps, median_error: 0.012, worst_error: 0.02}
