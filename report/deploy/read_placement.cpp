#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/deploy/document.hpp"
#include "report/deploy/quoting.hpp"
#include "report/deploy/result_file.hpp"
#include "report/plan_report.hpp"
#include "report/sizing_report.hpp"
#include "scenario/keys/profile_keys.hpp"
#include "scenario/limits.hpp"
#include "scenario/read_profile.hpp"

namespace cotenant::deploy {
namespace {

// Null unless a real GPU ran `size --verify`.
Json real_verification(const Json& document) {
  const Json verification = document.value("verification", Json());
  return !verification.is_null() && verification.at("source") == "measured" ? verification : Json();
}

std::string basis_of(const Json& document) {
  if (!real_verification(document).is_null()) return "a simulation, with runs on a GPU";
  return document.at("checked_on_hardware").get<bool>()
             ? "a simulation, not a measurement"
             : "a simulation whose model was not checked on this hardware";
}

// Version 0.1.0 wrote no generation.
std::optional<Generation> generation_in(const Json& gpu) {
  if (gpu.contains("generation"))
    return keys::generation().read(yaml::Value::from_argument(gpu.at("generation"), "generation"));
  static const auto by_name = [] {
    std::map<std::string, Generation> generations;
    for (const std::string& id : built_in_profiles()) {
      const ProfilePtr profile = load_profile(id);
      generations[profile->name] = profile->generation;
    }
    return generations;
  }();
  const auto known = by_name.find(gpu.at("name"));
  return known == by_name.end() ? std::nullopt : std::optional(known->second);
}

std::vector<std::string> caveats_in(const Json& document) {
  std::vector<std::string> caveats = document.at("caveats");
  for (const Json& warning : document.at("warnings")) caveats.push_back(warning);
  // The files show neither who was left out, nor up to which rate they hold.
  const bool needs_its_answer = document.at("kind") == plan_kind ? !document.at("complete").get<bool>()
                                                                 : document.at("varied") == "rate";
  if (needs_its_answer) caveats.push_back(document.at("text"));
  if (is_multiplied(document)) {
    caveats.emplace_back(
        "This result is from version 0.1.0, which dealt logged and periodic requests to the replicas in "
        "turn. A Kubernetes "
        "Service deals at random, which can need more replicas: run size again.");
  }
  const Json verification = real_verification(document);
  if (!verification.is_null() && verification.at("outcome") != "confirmed")
    caveats.push_back(verification.at("text"));
  return caveats;
}

// A result can have been edited, and its figures go into other systems' files.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& result) : file_(result) {}

  [[nodiscard]] Allocation placement(const Json& document) const {
    const Json& kind = document.at("kind");
    if (kind != sizing_kind && kind != plan_kind)
      fail("kind", "only the results of `size` and `plan` can be deployed");
    if (document.at("placement").empty())
      fail("placement", "nothing fits in this result, so there is nothing to deploy");
    Allocation placement{.name = document.at("name"),
                         .platform = word(document, "platform", ClusterPlatform::slurm),
                         .repeats = kind == sizing_kind,
                         .basis = basis_of(document),
                         .caveats = caveats_in(document)};
    const bool memory_checked = document.at("memory_checked");
    if (!memory_checked && kind == sizing_kind && document.at("limited_by") == "memory") {
      fail("memory_checked",
           "this result fills the GPU's memory without knowing that of every tenant; give each its `memory`, "
           "and run size again");
    }
    for (const Json& node : document.at("placement")) {
      Layout& added = placement.layouts.emplace_back(layout(node));
      if (memory_checked) added.memory_used = bytes(node.at("worst_gpu"), "memory_bytes");
      if (document.value("divided", false)) keep_to_demand(added, is_multiplied(document));
    }
    return placement;
  }

 private:
  [[noreturn]] void fail(const std::string& key, const std::string& problem) const {
    throw InputError({.file = file_, .key = key}, problem);
  }

  [[nodiscard]] int count(const Json& object, const std::string& key, int most) const {
    const Json& value = object.at(key);
    if (!value.is_number_integer() || value < 1 || value > most)
      fail(key, fmt::format("expected a whole number from 1 to {}", most));
    return value;
  }

  [[nodiscard]] Bytes bytes(const Json& object, const std::string& key) const {
    const Json& value = object.at(key);
    if (!value.is_number_integer() || value < 0 || value > limits::memory.count)
      fail(key, "expected a number of bytes");
    return {value};
  }

  // Version 0.1.0 wrote none. Its replicas had a core each.
  [[nodiscard]] double cpu_cores(const Json& tenant) const {
    const Json value = tenant.value("cpu_cores", Json(1));
    if (!value.is_number() || value < 0 || value > limits::instances)
      fail("cpu_cores", fmt::format("expected a number from 0 to {}", limits::instances));
    return value;
  }

  void keep_to_demand(Layout& layout, bool multiplied) const {
    layout.whole_demand = true;
    std::int64_t replicas = 0;
    for (Resident& resident : layout.residents) {
      if (multiplied) resident.replicas = (resident.replicas + layout.gpus - 1) / layout.gpus;
      replicas += resident.replicas;
    }
    if (replicas > layout.slots)
      fail("replicas", "those of a divided demand must fit into the slots of one GPU");
  }

  template <typename Enum>
  [[nodiscard]] Enum word(const Json& object, const std::string& key, Enum last) const {
    for (int index = 0; index <= static_cast<int>(last); ++index) {
      if (object.at(key) == to_string(static_cast<Enum>(index))) return static_cast<Enum>(index);
    }
    fail(key, "is none that this cotenant knows");
  }

  [[nodiscard]] Layout layout(const Json& node) const {
    const Json& gpu = node.at("gpu");
    Layout layout{.card = {gpu.at("name"), bytes(gpu, "memory_bytes"), generation_in(gpu)},
                  .gpus = count(node, "gpus", most_gpus_per_node),
                  .sharing = word(node, "sharing", Sharing::one_process),
                  .time_slice = word(node, "time_slice", TimeSlice::long_slice),
                  .slots = count(node, "slots", limits::replicas)};
    for (const Json& tenant : node.at("tenants")) {
      Resident resident{.name = tenant.at("name"),
                        .replicas = count(tenant, "replicas", layout.gpus * layout.slots),
                        .cpu_cores = cpu_cores(tenant)};
      if (!tenant.at("mps_thread_percent").is_null())
        resident.mps_thread_percent = count(tenant, "mps_thread_percent", 100);
      if (layout.sharing == Sharing::mig) {
        resident.mig_profile = tenant.at("mig_profile");
        if (!tenant.at("mig_instance").is_null()) resident.mig_instance = tenant.at("mig_instance");
        if (!is_plain_word(resident.mig_profile))
          fail("mig_profile", "expected a MIG profile such as 1g.10gb");
      }
      layout.residents.push_back(std::move(resident));
    }
    if (layout.residents.empty()) fail("tenants", "a node needs at least one");
    return layout;
  }

  std::string file_;
};

}  // namespace

Allocation read_placement(const std::filesystem::path& result) {
  Allocation placement;
  with_document(result, [&](const Json& document) { placement = Reader(result).placement(document); });
  return placement;
}

}  // namespace cotenant::deploy
