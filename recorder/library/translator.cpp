#include "recorder/library/translator.hpp"

#include <cstddef>

#include "recorder/library/activity_kinds.hpp"

namespace cotenant::recorder {
namespace {

using Kind = Event::Kind;

// CUPTI gives its newest version of each record, and has added fields only at the end. So the old versions,
// which every header declares, read all that load_cupti() accepts.
using KernelActivity = CUpti_ActivityKernel4;
using CopyActivity = CUpti_ActivityMemcpy3;
using PeerCopyActivity = CUpti_ActivityMemcpyPtoP2;
using MemsetActivity = CUpti_ActivityMemset;
using MemoryActivity = CUpti_ActivityMemory2;
#if CUPTI_API_VERSION >= 130000
static_assert(offsetof(KernelActivity, name) == offsetof(CUpti_ActivityKernel10, name));
static_assert(offsetof(CopyActivity, correlationId) == offsetof(CUpti_ActivityMemcpy6, correlationId));
static_assert(offsetof(PeerCopyActivity, correlationId) ==
              offsetof(CUpti_ActivityMemcpyPtoP4, correlationId));
static_assert(offsetof(MemsetActivity, correlationId) == offsetof(CUpti_ActivityMemset4, correlationId));
static_assert(offsetof(MemoryActivity, deviceId) == offsetof(CUpti_ActivityMemory4, deviceId));
static_assert(offsetof(CUpti_ActivityCudaEvent, eventId) == offsetof(CUpti_ActivityCudaEvent2, eventId));
static_assert(offsetof(CUpti_ActivityOverhead, end) == offsetof(CUpti_ActivityOverhead3, end));
static_assert(offsetof(CUpti_ActivitySynchronization, cudaEventId) ==
              offsetof(CUpti_ActivitySynchronization2, cudaEventId));
#endif

template <typename Record>
const Record& as(const CUpti_Activity& record) {
  return reinterpret_cast<const Record&>(record);
}

Event timed(Event event, std::uint64_t begin, std::uint64_t end) {
  event.begin = static_cast<std::int64_t>(begin);
  event.end = static_cast<std::int64_t>(end);
  return event;
}

// As PyTorch's profiler names them.
std::string_view copy_name(const CopyActivity& copy) {
  switch (copy.copyKind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ? "Memcpy HtoD (Pageable -> Device)"
                                                                 : "Memcpy HtoD (Pinned -> Device)";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ? "Memcpy DtoH (Device -> Pageable)"
                                                                 : "Memcpy DtoH (Device -> Pinned)";
    default:
      return "Memcpy DtoD (Device -> Device)";
  }
}

std::int64_t memory_change(const MemoryActivity& memory) {
  if (memory.memoryKind != CUPTI_ACTIVITY_MEMORY_KIND_DEVICE &&
      memory.memoryKind != CUPTI_ACTIVITY_MEMORY_KIND_ARRAY)
    return 0;
  const auto bytes = static_cast<std::int64_t>(memory.bytes);
  return memory.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE ? -bytes : bytes;
}

}  // namespace

void Translator::add(Event event, std::string_view text) {
  event.text_size = text.size();
  bytes_.append(reinterpret_cast<const char*>(&event), sizeof event).append(text);
}

std::uint32_t Translator::intern(std::string_view name) {
  if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
  add({.kind = Kind::name}, name);
  names_.emplace_back(name);
  return ids_[names_.back()] = names_.size();
}

template <typename Record>
void Translator::add_operation(Event event, const Record& record, std::string_view name) {
  // It had not ended when the tracing did.
  if (record.start == 0 || record.end < record.start) return;
  event.name = intern(name);
  event.device = record.deviceId;
  event.stream = record.streamId;
  event.correlation = record.correlationId;
  if constexpr (requires { record.bytes; }) event.amount = static_cast<std::int64_t>(record.bytes);
  devices_.insert(event.device);
  add(timed(event, record.start, record.end));
}

void Translator::add_call(const Cupti& cupti, const CUpti_ActivityAPI& call, Order order) {
  const bool runtime = call.kind == CUPTI_ACTIVITY_KIND_RUNTIME;
  const char* name = "";
  cupti.function_name(runtime ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API, call.cbid, &name);
  if (name == nullptr || !is_traced(name, order) || call.start == 0 || call.end < call.start) return;
  add(timed(
      {.kind = Kind::call, .name = intern(name), .correlation = call.correlationId, .thread = call.threadId},
      call.start, call.end));
}

void Translator::add(const Cupti& cupti, const CUpti_Activity& record, Order order) {
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: {
      const auto& kernel = as<KernelActivity>(record);
      add_operation({.kind = Kind::kernel,
                     .amount = kernel.staticSharedMemory + kernel.dynamicSharedMemory,
                     .registers = kernel.registersPerThread,
                     .grid = {kernel.gridX, kernel.gridY, kernel.gridZ},
                     .block = {kernel.blockX, kernel.blockY, kernel.blockZ}},
                    kernel, kernel.name == nullptr ? "unnamed" : kernel.name);
      break;
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY: {
      const auto& copy = as<CopyActivity>(record);
      if (copy.copyKind != CUPTI_ACTIVITY_MEMCPY_KIND_HTOH)
        add_operation({.kind = Kind::copy}, copy, copy_name(copy));
      break;
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      add_operation({.kind = Kind::copy}, as<PeerCopyActivity>(record), "Memcpy PtoP (Device -> Device)");
      break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
      add_operation({.kind = Kind::memset}, as<MemsetActivity>(record), "Memset (Device)");
      break;
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
      add_call(cupti, as<CUpti_ActivityAPI>(record), order);
      break;
    case CUPTI_ACTIVITY_KIND_MEMORY2: {
      const auto& memory = as<MemoryActivity>(record);
      add(timed({.kind = Kind::memory, .amount = memory_change(memory), .device = memory.deviceId},
                memory.timestamp, memory.timestamp));
      break;
    }
    case CUPTI_ACTIVITY_KIND_STREAM: {
      const auto& stream = as<CUpti_ActivityStream>(record);
      add({.kind = Kind::stream,
           .amount = static_cast<std::int32_t>(stream.priority),
           .stream = stream.streamId});
      break;
    }
    case CUPTI_ACTIVITY_KIND_CUDA_EVENT: {
      const auto& mark = as<CUpti_ActivityCudaEvent>(record);
      add({.kind = Kind::event_record,
           .stream = mark.streamId,
           .correlation = mark.correlationId,
           .cuda_event = mark.eventId});
      break;
    }
    case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION: {
      const auto& wait = as<CUpti_ActivitySynchronization>(record);
      add(timed({.kind = Kind::wait,
                 .stream = wait.streamId,
                 .correlation = wait.correlationId,
                 .cuda_event = wait.cudaEventId},
                wait.start, wait.end));
      break;
    }
    case CUPTI_ACTIVITY_KIND_OVERHEAD: {
      const auto& stall = as<CUpti_ActivityOverhead>(record);
      // Buffers are flushed on other threads than the program's.
      if (stall.overheadKind != CUPTI_ACTIVITY_OVERHEAD_CUPTI_BUFFER_FLUSH)
        add(timed({.kind = Kind::stall}, stall.start, stall.end));
      break;
    }
    default:
      break;
  }
}

}  // namespace cotenant::recorder
