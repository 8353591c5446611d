#include "orchestrator/timeline_file.hpp"

#include <fmt/ranges.h>

#include "orchestrator/record_fields.hpp"

namespace cotenant {
namespace {

using nlohmann::json;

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

template <typename... Kinds>
json field_names(std::type_identity<std::variant<Kinds...>> /*record*/) {
  json by_kind;
  const auto add = [&](const auto& record) {
    std::vector<std::string_view> names;
    for_each_field(record, [&](std::string_view name, const auto& /*field*/) { names.push_back(name); });
    by_kind[std::string(record_kinds[Record(record).index()])] = fmt::format("{}", fmt::join(names, " "));
  };
  (add(Kinds{}), ...);
  return by_kind;
}

// The level from which a sink wants this record.
Detail level_of(const Record& record) {
  if (const auto* call = std::get_if<CallRecord>(&record)) return detail_of(*call);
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

std::string line_of(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

}  // namespace

TimelineWriter::TimelineWriter(const std::filesystem::path& file, Detail detail)
    : file_(file), detail_(detail) {
  const json fields = field_names(std::type_identity<Record>());
  file_.write(line_of({{"version", timeline_version}, {"kind", "timeline"}, {"fields", fields}}));
}

void TimelineWriter::take(const Record& record) {
  if (level_of(record) > detail_) return;
  std::string line = fmt::format("[\"{}\"", record_kinds[record.index()]);
  const auto append = [&](const char* /*name*/, auto field) {
    line += "," + std::to_string(number_of(field));
  };
  std::visit([&](const auto& kind) { for_each_field(kind, append); }, record);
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

}  // namespace cotenant
