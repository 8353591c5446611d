#include "orchestrator/timeline_file.hpp"

#include <fmt/core.h>

#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "orchestrator/record_fields.hpp"

namespace cotenant {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bytes, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failure, replica, cause)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Origin, source, device, gpu, generation, sm_count, memory, launch_queue,
                                   driver, compute_mode, throttling, throttling_known, contexts_known,
                                   programs, checked_on_hardware, interrupted, failures, warnings)

namespace {

using nlohmann::json;

constexpr int format_version = 1;

template <typename Field>
std::int64_t number_of(Field field) {
  if constexpr (std::is_same_v<Field, Instant>) {
    return field.time_since_epoch().count();
  } else if constexpr (std::is_same_v<Field, Duration>) {
    return field.count();
  } else if constexpr (std::is_same_v<Field, Bytes>) {
    return field.count;
  } else {
    return static_cast<std::int64_t>(field);
  }
}

template <typename Field>
std::int64_t highest_of() {
  if constexpr (std::is_same_v<Field, CopyDirection>) return number_of(CopyDirection::on_device);
  if constexpr (std::is_same_v<Field, HostCall>) return number_of(HostCall::pause);
  if constexpr (std::is_same_v<Field, ReplicaStatus>) return number_of(ReplicaStatus::interrupted);
  return sizeof(Field) < sizeof(Instant) ? std::numeric_limits<std::int32_t>::max() : number_of(never);
}

template <typename Field>
void read_into(Field& field, const json& number) {
  if (!number.is_number_unsigned() ||
      number.get<std::uint64_t>() > static_cast<std::uint64_t>(highest_of<Field>())) {
    throw std::out_of_range("a field is out of range");
  }
  if constexpr (std::is_same_v<Field, Instant>) {
    field = Instant(Duration(number.get<std::int64_t>()));
  } else {
    field = static_cast<Field>(number.get<std::int64_t>());
  }
}

template <std::size_t Kind = 0>
Record record_from(const json& line) {
  if constexpr (Kind == std::variant_size_v<Record>) {
    throw std::invalid_argument("no such kind of record");
  } else {
    if (line.at(0).get<std::string>() != record_formats[Kind].kind) return record_from<Kind + 1>(line);
    std::variant_alternative_t<Kind, Record> record;
    std::size_t place = 0;
    std::apply([&](auto&... fields) { (read_into(fields, line.at(++place)), ...); }, fields_of(record));
    return record;
  }
}

// The level from which a sink wants this record.
Detail detail_of(const Record& record) {
  if (const auto* call = std::get_if<CallRecord>(&record))
    return call->end - call->begin >= long_call ? Detail::execution : Detail::calls;
  if (std::holds_alternative<ExecutionRecord>(record) || std::holds_alternative<CopyRecord>(record))
    return Detail::execution;
  if (std::holds_alternative<KernelRecord>(record)) return Detail::kernels;
  return std::holds_alternative<BlockRecord>(record) ? Detail::blocks : Detail::requests;
}

// A timeline has these only where they differ from the default, so those of release 0.1.0 lack nothing.
constexpr std::array optional_origin_keys{"throttling_known", "contexts_known", "programs"};

json origin_json(const Origin& origin) {
  const json defaults = Origin{};
  json stored = origin;
  for (const char* key : optional_origin_keys) {
    if (stored[key] == defaults[key]) stored.erase(key);
  }
  return stored;
}

Origin origin_from(json stored) {
  const json defaults = Origin{};
  for (const char* key : optional_origin_keys) stored.emplace(key, defaults[key]);
  return stored.get<Origin>();
}

std::string line_of(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

}  // namespace

TimelineWriter::TimelineWriter(const std::filesystem::path& file, Detail detail)
    : file_(file), detail_(detail) {
  json fields;
  for (const RecordFormat& format : record_formats) fields[std::string(format.kind)] = format.fields;
  file_.write(line_of({{"version", format_version}, {"kind", "timeline"}, {"fields", fields}}));
}

void TimelineWriter::take(const Record& record) {
  if (detail_of(record) > detail_) return;
  std::string line = fmt::format("[\"{}\"", record_formats[record.index()].kind);
  const auto append = [&](const auto&... fields) {
    ((line += "," + std::to_string(number_of(fields))), ...);
  };
  std::visit([&](auto kind) { std::apply(append, fields_of(kind)); }, record);
  file_.write(line + "]\n");
}

void TimelineWriter::settle(Instant time) {
  if (time != never) file_.write(fmt::format("[\"settle\",{}]\n", number_of(time)));
}

void TimelineWriter::finish(const NameTable& names, const Origin& origin) {
  std::vector<std::string> by_id;
  by_id.reserve(names.size());
  for (std::size_t id = 0; id < names.size(); ++id) by_id.push_back(names.name_of(static_cast<NameId>(id)));
  file_.write(line_of({{"names", by_id}, {"origin", origin_json(origin)}}));
  file_.commit();
}

Origin replay_timeline(const std::filesystem::path& file, NameTable& names, Sink& sink) {
  std::ifstream stream(file);
  Location where{.file = file.string()};
  if (!stream) throw InputError(where, "cannot be read");
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(std::move(line));
  const auto parse = [&](std::size_t index) {
    where.line = static_cast<int>(index) + 1;
    return json::parse(lines.at(index));
  };
  const auto refusal = [&](const std::exception& error) {
    return InputError(where,
                      fmt::format("not a whole timeline of version {}: {}", format_version, error.what()));
  };

  try {
    const json header = parse(0);
    if (header.at("kind") != "timeline" || header.at("version") != format_version)
      throw std::invalid_argument("another kind or version");
    const json last = parse(lines.size() - 1);
    for (const json& name : last.at("names")) names.intern(name.get<std::string>());
    Origin origin = origin_from(last.at("origin"));

    for (std::size_t index = 1; index + 1 < lines.size(); ++index) {
      const json line = parse(index);
      if (line.at(0) == "settle") {
        Instant time;
        read_into(time, line.at(1));
        sink.settle(time);
      } else {
        sink.deliver(record_from(line));
      }
    }
    sink.settle(never);
    return origin;
  } catch (const json::exception& error) {
    throw refusal(error);
  } catch (const std::logic_error& error) {
    throw refusal(error);
  }
}

}  // namespace cotenant
