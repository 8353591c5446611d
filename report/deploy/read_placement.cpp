#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/deploy/document.hpp"
#include "report/deploy/quoting.hpp"
#include "report/deploy/result_file.hpp"
#include "report/plan_report.hpp"
#include "report/sizing_report.hpp"
#include "scenario/limits.hpp"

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

std::vector<std::string> caveats_in(const Json& document) {
  std::vector<std::string> caveats = document.at("caveats");
  for (const Json& warning : document.at("warnings")) caveats.push_back(warning);
  // The files show neither who was left out, nor up to which rate they hold, nor that more might fit.
  const bool needs_its_answer = document.at("kind") == plan_kind ? !document.at("complete").get<bool>()
                                                                 : document.at("interrupted").get<bool>() ||
                                                                       document.at("varied") == "rate";
  if (needs_its_answer) caveats.push_back(document.at("text"));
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
    for (const Json& node : document.at("placement")) placement.layouts.push_back(layout(node));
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

  template <typename Enum>
  [[nodiscard]] Enum word(const Json& object, const std::string& key, Enum last) const {
    for (int index = 0; index <= static_cast<int>(last); ++index) {
      if (object.at(key) == to_string(static_cast<Enum>(index))) return static_cast<Enum>(index);
    }
    fail(key, "is none that this cotenant knows");
  }

  [[nodiscard]] Layout layout(const Json& node) const {
    Layout layout{.gpu_name = node.at("gpu").at("name"),
                  .gpus = count(node, "gpus", most_gpus_per_node),
                  .sharing = word(node, "sharing", Sharing::one_process),
                  .time_slice = word(node, "time_slice", TimeSlice::long_slice),
                  .slots = count(node, "slots", limits::replicas)};
    for (const Json& tenant : node.at("tenants")) {
      Resident resident{.name = tenant.at("name"),
                        .replicas = count(tenant, "replicas", layout.gpus * layout.slots)};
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
