#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "base/printable.hpp"
#include "importers/formats.hpp"
#include "importers/io/csv_reader.hpp"
#include "importers/io/written_number.hpp"
#include "importers/traces/formats/trace_values.hpp"

// `nsys stats --report cuda_gpu_trace --format csv`, called gputrace before 2023.
namespace cotenant::importers {
namespace {

struct Column {
  std::optional<std::size_t> index;
  long double scale = 1;  // To nanoseconds or bytes. A column with a scale of 1 holds whole numbers.
};

std::optional<long double> scale_of(std::string_view unit) {
  if (const auto time = time_unit_named(unit)) return time->count();
  static constexpr std::array<std::pair<std::string_view, long double>, 8> sizes{{{"", 1},
                                                                                  {"b", 1},
                                                                                  {"kb", 1e3},
                                                                                  {"mb", 1e6},
                                                                                  {"gb", 1e9},
                                                                                  {"kib", 0x1p10},
                                                                                  {"mib", 0x1p20},
                                                                                  {"gib", 0x1p30}}};
  const auto* size = std::ranges::find(sizes, unit, [](const auto& entry) { return entry.first; });
  return size == sizes.end() ? std::nullopt : std::optional(size->second);
}

// A header gives its unit after the name: "Start (ns)", "StcSMem (MB)".
Column column_named(CsvReader::Cells header, std::string_view name) {
  for (std::size_t index = 0; index < header.size(); ++index) {
    const std::string key = column_key(header[index]);
    if (!key.starts_with(name)) continue;
    if (const auto scale = scale_of(std::string_view(key).substr(name.size()))) return {index, *scale};
  }
  return {};
}

// nsys itself writes "None" in some versions, and pandas "nan" when it saves the table again.
bool is_absent(std::string_view cell) {
  constexpr std::array words{"", "na", "none", "null", "nan"};
  return cell.size() <= 4 && std::ranges::count(words, column_key(cell)) > 0;
}

bool is_header(CsvReader::Cells cells) {
  constexpr std::array needed{"start", "duration", "grdx", "blkx", "name"};
  return std::ranges::all_of(needed,
                             [&](const char* name) { return column_named(cells, name).index.has_value(); });
}

class NsysCsvReader {
 public:
  explicit NsysCsvReader(InputFile& file)
      : file_(&file),
        trace_{.file = file.name(), .format = "Nsight Systems cuda_gpu_trace CSV"},
        table_(file, is_header) {}

  Trace read() && {
    if (!table_.has_header()) {
      file_->refuse(
          "is not a cuda_gpu_trace report, which has the columns Start, Duration, GrdX, BlkX and Name; "
          "write one with: nsys stats --report cuda_gpu_trace --format csv --output . REPORT");
    }
    while (table_.next_row()) {
      add_row();
      check_record_count(trace_);
    }
    return std::move(trace_);
  }

 private:
  [[nodiscard]] Column named(std::string_view name) const { return column_named(table_.header(), name); }

  [[nodiscard]] std::string_view text(Column column) const {
    return column.index ? trimmed(table_.cell(*column.index)) : std::string_view();
  }

  [[noreturn]] void refuse(Column column, std::string_view problem) const {
    throw InputError({file_->name(), table_.line(), printable(table_.header()[*column.index])},
                     fmt::format("{} {}", quoted_excerpt(text(column)), problem));
  }

  [[nodiscard]] long double required(Column column) const {
    const auto number = parse_number(text(column));
    if (!number) refuse(column, "is not a number");
    if (number->rounded_to * column.scale > 1e5 && column.index == start_.index) {
      refuse(column,
             "has lost its last digits, as when a spreadsheet saves a long number; use the original file");
    }
    return number->value * column.scale * (number->ambiguous && column.scale == 1 ? 1000 : 1);
  }

  [[nodiscard]] double number(Column column) const {
    return is_absent(text(column)) ? 0 : static_cast<double>(std::clamp(required(column), -1e18L, 1e18L));
  }

  [[nodiscard]] double product(const std::array<Column, 3>& columns) const {
    double product = 1;
    for (const Column column : columns) product *= std::max(number(column), 1.0);
    return product;
  }

  // Megabytes have three decimals, and rounding up could make a block too large for an SM.
  [[nodiscard]] double shared_memory(Column column) const {
    return std::max(number(column) - (column.scale >= 1e6 ? static_cast<double>(column.scale) / 2000 : 0),
                    0.0);
  }

  // "NVIDIA H100 80GB HBM3 (0)"
  int device() {
    std::string_view name = text(device_);
    int device = 0;
    const std::size_t open = name.rfind('(');
    if (open != std::string_view::npos &&
        std::from_chars(&name[open] + 1, name.end(), device).ec == std::errc{}) {
      name = trimmed(name.substr(0, open));
    }
    trace_.device_names.try_emplace(device, name);
    return device;
  }

  void add_row() {
    const auto ran = checked_interval(required(start_), required(duration_));
    if (!ran) refuse(duration_, "or its start is out of range; a duration lies from 0 to a day");
    Operation operation{.ran = *ran,
                        .size = clamped_bytes(number(bytes_)),
                        .device = device(),
                        .stream = static_cast<TracedStream>(std::llround(number(stream_)))};
    const std::string name(text(name_));
    const std::string key = name.starts_with('[') ? column_key(name) : "";
    if (key.starts_with("cudamemset")) {
      operation.kind = Operation::Kind::memset;
    } else if (key.starts_with("cudamemcpy") || key.starts_with("cudaunified")) {
      describe_copy(operation, name);
      operation.pageable = column_key(text(source_)) == "pageable" || column_key(text(target_)) == "pageable";
    } else {
      operation.name = trace_.names.intern(name);
      const bool has_geometry = number(block_[0]) >= 1;
      if (!has_geometry && !is_absent(text(bytes_)))
        refuse(name_, "moves bytes, but is neither [CUDA memcpy ...] nor [CUDA memset]");
      set_geometry(operation, has_geometry ? product(grid_) : 0, has_geometry ? product(block_) : 0,
                   number(registers_), shared_memory(static_memory_) + shared_memory(dynamic_memory_));
    }
    trace_.operations.push_back(operation);
  }

  InputFile* file_;
  Trace trace_;
  CsvReader table_;
  Column start_ = named("start");
  Column duration_ = named("duration");
  std::array<Column, 3> grid_{named("grdx"), named("grdy"), named("grdz")};
  std::array<Column, 3> block_{named("blkx"), named("blky"), named("blkz")};
  Column registers_ = named("regtrd");
  Column static_memory_ = named("stcsmem");
  Column dynamic_memory_ = named("dymsmem");
  Column bytes_ = named("bytes");
  Column source_ = named("srcmemkd");
  Column target_ = named("dstmemkd");
  Column device_ = named("device");
  Column stream_ = named("strm");
  Column name_ = named("name");
};

bool is_nsys_csv(const InputFile& file) {
  const std::string words = column_key(file.head());
  return boost::contains(words, "grdx") && boost::contains(words, "blkx");
}

}  // namespace

const Format nsys_csv{.syntax = Format::Syntax::text,
                      .matches = is_nsys_csv,
                      .read_trace = [](InputFile& file) { return NsysCsvReader(file).read(); }};

}  // namespace cotenant::importers
