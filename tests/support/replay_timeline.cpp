#include "tests/support/replay_timeline.hpp"

#include <fmt/core.h>

#include <fstream>
#include <limits>
#include <map>
#include <sstream>

#include "base/error.hpp"
#include "orchestrator/record_fields.hpp"

namespace cotenant {
namespace {

using nlohmann::json;

// For each kind of record, the place of each field in its lines.
using StoredFields = std::map<std::string, std::map<std::string, std::size_t>>;

StoredFields stored_fields(const json& header) {
  StoredFields fields;
  for (const auto& [kind, names] : header.at("fields").items()) {
    std::istringstream words(names.get<std::string>());
    std::size_t place = 0;
    for (std::string name; words >> name;) fields[kind][name] = ++place;
  }
  return fields;
}

template <typename Field>
std::uint64_t highest_of() {
  if constexpr (std::is_same_v<Field, CopyDirection>) return static_cast<int>(CopyDirection::on_device);
  if constexpr (std::is_same_v<Field, HostCall>) return static_cast<int>(HostCall::pause);
  if constexpr (std::is_same_v<Field, ReplicaStatus>) return static_cast<int>(ReplicaStatus::interrupted);
  return sizeof(Field) < sizeof(Instant) ? std::numeric_limits<std::int32_t>::max()
                                         : never.time_since_epoch().count();
}

template <typename Field>
void read_into(Field& field, const json& number) {
  if (!number.is_number_unsigned() || number.get<std::uint64_t>() > highest_of<Field>()) {
    throw std::out_of_range("a field is out of range");
  }
  if constexpr (std::is_same_v<Field, Instant>) {
    field = Instant(Duration(number.get<std::int64_t>()));
  } else {
    field = static_cast<Field>(number.get<std::int64_t>());
  }
}

template <std::size_t Kind = 0>
Record record_from(const json& line, const StoredFields& fields) {
  if constexpr (Kind == std::variant_size_v<Record>) {
    throw std::invalid_argument("no such kind of record");
  } else {
    const auto& kind = line.at(0).get_ref<const std::string&>();
    if (kind != record_kinds[Kind]) return record_from<Kind + 1>(line, fields);
    const auto& places = fields.at(kind);
    std::variant_alternative_t<Kind, Record> record;
    for_each_field(record, [&](const char* name, auto& field) {
      if (const auto place = places.find(name); place != places.end())
        read_into(field, line.at(place->second));
    });
    return record;
  }
}

}  // namespace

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
                      fmt::format("not a whole timeline of version {}: {}", timeline_version, error.what()));
  };

  try {
    const json header = parse(0);
    if (header.at("kind") != "timeline" || header.at("version") != timeline_version)
      throw std::invalid_argument("another kind or version");
    const json last = parse(lines.size() - 1);
    for (const json& name : last.at("names")) names.intern(name.get<std::string>());
    json whole_origin = Origin{};
    whole_origin.update(last.at("origin"));
    Origin origin = whole_origin.get<Origin>();
    const StoredFields fields = stored_fields(header);

    for (std::size_t index = 1; index + 1 < lines.size(); ++index) {
      const json line = parse(index);
      if (line.at(0) == "settle") {
        Instant time;
        read_into(time, line.at(1));
        sink.settle(time);
      } else {
        sink.deliver(record_from(line, fields));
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
