#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "importers/formats.hpp"
#include "importers/io/foreign_files.hpp"
#include "importers/io/sqlite_file.hpp"
#include "importers/traces/formats/trace_values.hpp"

// `nsys export --type sqlite`. Times are nanoseconds, and the numbered kinds are CUPTI's.
namespace cotenant::importers {
namespace {

using Rows = SqliteFile::Rows;

// A global id packs hardware, machine, process and thread; the last two take 24 bits each.
constexpr int id_bits = 24;
constexpr std::int64_t id_mask = (std::int64_t{1} << id_bits) - 1;

ProcessId process_in(const Rows& rows, int column) {
  return rows.has(column) ? static_cast<ProcessId>((rows.integer(column) >> id_bits) & id_mask)
                          : unnamed_process;
}

std::uint32_t id_in(const Rows& rows, int column) {
  return static_cast<std::uint32_t>(rows.integer(column));
}

// Of the first two columns.
std::optional<Interval> interval_in(const Rows& rows) {
  if (!rows.has(0) || !rows.has(1)) return std::nullopt;
  const auto start = static_cast<long double>(rows.integer(0));
  return checked_interval(start, static_cast<long double>(rows.integer(1)) - start);
}

class NsysSqliteReader {
 public:
  explicit NsysSqliteReader(const InputFile& file)
      : file_(&file),
        database_(file),
        trace_{.file = file.name(), .format = "Nsight Systems SQLite export"} {}

  Trace read() && {
    if (!database_.has_table("StringIds")) {
      file_->refuse(
          "is an SQLite database but not an Nsight Systems export; write one with: nsys export --type "
          "sqlite REPORT");
    }
    for (Rows rows = database_.rows_of("StringIds", {"id", "value"}); rows.next();) {
      strings_[rows.integer(0)] = trace_.names.intern(std::string(rows.text(1)));
    }
    read_kernels();
    read_transfers();
    read_calls();
    read_waits();
    read_ranges();
    read_devices();
    read_memory();
    return std::move(trace_);
  }

 private:
  [[nodiscard]] NameId string_in(const Rows& rows, int column) const {
    const auto entry = strings_.find(rows.integer(column));
    return !rows.has(column) || entry == strings_.end() ? NameId::none : entry->second;
  }

  // The columns asked for follow the six that all GPU tables share.
  void read_operations(std::string_view table, std::vector<const char*> columns, const auto& describe) {
    columns.insert(columns.begin(), {"start", "end", "deviceId", "globalPid", "streamId", "correlationId"});
    for (Rows rows = database_.rows_of(table, columns); rows.next();) {
      const auto ran = interval_in(rows);
      if (!ran)
        file_->refuse(std::string(table) + " has a row whose start and end are missing or out of order");
      Operation operation{.ran = *ran,
                          .device = static_cast<int>(rows.integer(2)),
                          .process = process_in(rows, 3),
                          .stream = id_in(rows, 4),
                          .correlation = id_in(rows, 5)};
      describe(operation, rows);
      trace_.operations.push_back(operation);
      check_record_count(trace_);
    }
  }

  void read_kernels() {
    read_operations("CUPTI_ACTIVITY_KIND_KERNEL",
                    {"demangledName", "shortName", "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ",
                     "registersPerThread", "staticSharedMemory", "dynamicSharedMemory"},
                    [&](Operation& kernel, const Rows& rows) {
                      kernel.name = string_in(rows, rows.has(6) ? 6 : 7);
                      set_geometry(kernel, rows.real(8) * rows.real(9) * rows.real(10),
                                   rows.real(11) * rows.real(12) * rows.real(13), rows.real(14),
                                   rows.real(15) + rows.real(16));
                    });
    const NameId graph = trace_.names.intern("[CUDA graph]");
    read_operations("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", {}, [&](Operation& whole, const Rows&) {
      whole.name = graph;
      set_geometry(whole, 0, 0, 0, 0);
    });
  }

  void read_transfers() {
    read_operations("CUPTI_ACTIVITY_KIND_MEMSET", {"bytes"}, [](Operation& memset, const Rows& rows) {
      memset.kind = Operation::Kind::memset;
      memset.size = clamped_bytes(rows.real(6));
    });
    read_operations(
        "CUPTI_ACTIVITY_KIND_MEMCPY", {"bytes", "copyKind", "srcKind", "dstKind"},
        [](Operation& copy, const Rows& rows) {
          // ENUM_CUDA_MEMCPY_OPER and ENUM_CUDA_MEM_KIND
          static const std::map<std::int64_t, std::string_view> kinds{
              {1, "HtoD"}, {2, "DtoH"}, {3, "HtoA"}, {4, "AtoH"}, {10, "PtoP"}, {11, "HtoD"}, {12, "DtoH"}};
          const auto is_pageable = [&](int column) { return rows.has(column) && rows.integer(column) == 0; };
          const auto kind = kinds.find(rows.integer(7));
          describe_copy(copy, kind == kinds.end() ? "DtoD" : kind->second);
          copy.size = clamped_bytes(rows.real(6));
          copy.pageable = is_pageable(8) || is_pageable(9);
        });
  }

  void read_calls() {
    for (Rows rows = database_.rows_of("CUPTI_ACTIVITY_KIND_RUNTIME",
                                       {"start", "end", "globalTid", "correlationId", "nameId"});
         rows.next();) {
      const auto kind = kind_of_call(trace_.names.name_of(string_in(rows, 4)));
      const auto took = interval_in(rows);
      if (kind && took) trace_.calls.push_back({*took, process_in(rows, 2), id_in(rows, 3), *kind});
      check_record_count(trace_);
    }
    for (Rows rows = database_.rows_of("CUPTI_ACTIVITY_KIND_OVERHEAD", {"start", "end", "globalTid"});
         rows.next();) {
      if (const auto held = interval_in(rows)) trace_.stalls.push_back({*held, process_in(rows, 2)});
      check_record_count(trace_);
    }
  }

  // Which record an event wait refers to is known only with --cuda-event-trace.
  void read_waits() {
    std::map<std::tuple<ProcessId, std::int64_t, std::int64_t>, std::pair<Correlation, TracedStream>> records;
    for (Rows rows = database_.rows_of("CUPTI_ACTIVITY_KIND_CUDA_EVENT",
                                       {"globalPid", "eventId", "eventSyncId", "correlationId", "streamId"});
         rows.next();) {
      if (rows.has(2))
        records[{process_in(rows, 0), rows.integer(1), rows.integer(2)}] = {id_in(rows, 3), id_in(rows, 4)};
    }
    for (Rows rows = database_.rows_of("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION",
                                       {"globalPid", "eventId", "eventSyncId", "correlationId", "streamId"});
         rows.next();) {
      WaitDetail wait{.process = process_in(rows, 0), .correlation = id_in(rows, 3)};
      if (rows.has(4) && id_in(rows, 4) != ~TracedStream{}) wait.stream = id_in(rows, 4);
      if (const auto record = records.find({wait.process, rows.integer(1), rows.integer(2)});
          record != records.end()) {
        std::tie(wait.record, wait.recorded_in) = record->second;
      }
      trace_.waits.push_back(wait);
      check_record_count(trace_);
    }
  }

  void read_ranges() {
    for (Rows rows = database_.rows_of("NVTX_EVENTS", {"start", "end", "globalTid", "text", "textId"});
         rows.next();) {
      const auto open = interval_in(rows);
      // PyTorch's emit_nvtx marks every operator, and numbers all: "forward, seq = 7, op_id = 12".
      std::string_view name = rows.has(3) ? rows.text(3) : trace_.names.name_of(string_in(rows, 4));
      name = name.substr(0, std::min(name.find(", op_id = "), name.find(", seq = ")));
      if (!open || name.starts_with("aten::")) continue;
      trace_.ranges.push_back({*open, trace_.names.intern(std::string(name)), process_in(rows, 2),
                               static_cast<std::int32_t>(rows.integer(2) & id_mask)});
      check_record_count(trace_);
    }
  }

  void read_devices() {
    std::map<std::int64_t, std::string> names;
    for (Rows rows = database_.rows_of("TARGET_INFO_GPU", {"id", "name"}); rows.next();) {
      trace_.device_names[static_cast<int>(rows.integer(0))] = names[rows.integer(0)] = rows.text(1);
    }
    // CUDA numbers only the devices that the process may see.
    for (Rows rows = database_.rows_of("TARGET_INFO_CUDA_DEVICE", {"cudaId", "gpuId"}); rows.next();) {
      const auto name = names.find(rows.integer(1));
      if (rows.has(1) && name != names.end())
        trace_.device_names[static_cast<int>(rows.integer(0))] = name->second;
    }
    for (Rows rows = database_.rows_of("TARGET_INFO_CUDA_STREAM", {"processId", "streamId", "priority"});
         rows.next();) {
      const auto priority = static_cast<int>(rows.integer(2));
      if (priority != 0)
        trace_.priorities[{static_cast<ProcessId>(rows.integer(0)), id_in(rows, 1)}] = priority;
    }
  }

  // Present with --cuda-memory-usage.
  void read_memory() {
    constexpr std::int64_t device_memory = 2;
    constexpr std::int64_t static_device_memory = 5;
    constexpr std::int64_t allocation = 0;
    std::vector<std::tuple<std::int64_t, int, double>> changes;
    for (Rows rows = database_.rows_of("CUDA_GPU_MEMORY_USAGE_EVENTS",
                                       {"start", "deviceId", "bytes", "memKind", "memoryOperationType"});
         rows.next();) {
      if (rows.integer(3) != device_memory && rows.integer(3) != static_device_memory) continue;
      changes.emplace_back(rows.integer(0), static_cast<int>(rows.integer(1)),
                           rows.integer(4) == allocation ? rows.real(2) : -rows.real(2));
    }
    std::ranges::sort(changes);
    std::map<int, double> held;
    for (const auto& [time, device, change] : changes) {
      held[device] += change;
      trace_.peak_memory[device] = std::max(trace_.peak_memory[device], clamped_bytes(held[device]));
    }
  }

  const InputFile* file_;
  SqliteFile database_;
  Trace trace_;
  std::unordered_map<std::int64_t, NameId> strings_;
};

}  // namespace

const Format nsys_sqlite{
    .syntax = Format::Syntax::binary,
    .matches = [](const InputFile& file) { return file.head().starts_with(sqlite_magic); },
    .read_trace = [](InputFile& file) { return NsysSqliteReader(file).read(); }};

}  // namespace cotenant::importers
