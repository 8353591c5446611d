#include "planning/fleet/fleet_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/readable.hpp"
#include "scenario/keys/arrivals_keys.hpp"
#include "scenario/keys/scenario_keys.hpp"
#include "scenario/keys/scenario_rules.hpp"
#include "scenario/keys/tenant_keys.hpp"
#include "scenario/limits.hpp"
#include "scenario/read_profile.hpp"
#include "scenario/yaml/quantities.hpp"
#include "scenario/yaml/scalars.hpp"
#include "scenario/yaml/words.hpp"

namespace cotenant::keys {
namespace {

using namespace yaml;
using Names = std::vector<std::string>;

constexpr int most_types = 32;

void finish_type(planning::GpuType& type, const Value& mapping) {
  const GpuProfile& gpu = *type.profile;
  type.where = mapping.where();
  if (type.name.empty()) {
    type.name = std::filesystem::path(gpu.id).stem().string();
    if (type.sharing != Sharing::time_slicing) type.name += fmt::format("-{}", to_string(type.sharing));
  }
  if (most_clients(gpu, type.mode()) == 0) {
    mapping.near("sharing").fail(
        fmt::format("the {} cannot do {}; use time-slicing", gpu.name, to_string(type.sharing)));
  }
}

Type<planning::GpuType> gpu_type() {
  using G = planning::GpuType;
  return Table<G>("GPU type",
                  {key<G>("gpu", &G::profile, gpu_choice(),
                          "A built-in profile, or a file that `cotenant calibrate` wrote.")
                       .required(),
                   key<G>("name", &G::name, name(), "Its name in the plan.")
                       .by_default("the profile's, and the sharing mode"),
                   key<G>("sharing", &G::sharing, sharing(),
                          "List a GPU once for each mode that the plan may use."),
                   key<G>("time_slice", &G::time_slice, time_slice(), "The driver's time-slice setting."),
                   key<G>("price", &G::price, number(1e-6, 1e9),
                          "Of one GPU, in any unit. Without prices, the plan has the fewest GPUs."),
                   key<G>("per_node", &G::per_node, integer(1, planning::most_gpus_per_node),
                          "GPUs in a node. It needs a `platform`."),
                   key<G>("count", &G::count, integer(0, 1'000'000),
                          "How many of these GPUs you own, the spare ones included.")
                       .by_default("any number"),
                   key<G>("slowdown", &G::slowdown, slowdown(),
                          "How many times as long kernels take on it as the workloads say. It replaces the "
                          "conversion of traces from another model of card.")})
      .shorthand("gpu")
      .finish(finish_type)
      .type();
}

// One name stands for a list of one.
Type<Names> names() {
  const Type<std::string> one = name();
  const Type<Names> list = list_of(one, 0, limits::tenants);
  return {.shape = any_of({list.shape, one.shape}), .read = [=](const Value& value) {
            return value.is_list() ? list.read(value) : Names{one.read(value)};
          }};
}

void finish_service(planning::Service& service, const Value& mapping) {
  const Tenant& tenant = service.tenant;
  if (service.divides_demand && mapping.find("arrivals")) {
    mapping.near("demand").fail("give either `demand`, for all replicas together, or `arrivals`, for each");
  }
  const bool closed = std::holds_alternative<ClosedLoop>(tenant.arrivals);
  if (service.divides_demand && closed)
    mapping.near("demand").fail("a closed loop cannot be divided; use poisson, every or trace");
  if (tenant.work.empty() && !tenant.llm) mapping.fail("needs a `request`, a `workload` or an `llm`");
  const auto* replay = std::get_if<Replay>(&tenant.arrivals);
  const bool count_matters =
      service.divides_demand || tenant.slo.throughput_per_second || (replay != nullptr && replay->spread);
  if (mapping.find("replicas")) {
    if (mapping.find("min_replicas") || mapping.find("max_replicas")) {
      mapping.near("replicas").fail("fixes the count; leave it out to give `min_replicas` or `max_replicas`");
    }
    service.min_replicas = service.max_replicas = tenant.replicas;
  } else if (service.max_replicas < service.min_replicas) {
    mapping.near("max_replicas")
        .fail(fmt::format("must be at least `min_replicas`, {}", service.min_replicas));
  } else if (!count_matters) {
    service.max_replicas = service.min_replicas;
  }
  for (const std::string& node : service.pins) {
    const auto is_plain = [](unsigned char letter) {
      return std::isalnum(letter) != 0 ||
             std::string_view("._-/").find(static_cast<char>(letter)) != std::string_view::npos;
    };
    if (!std::ranges::all_of(node, is_plain))
      mapping.near("pin_to").fail(
          fmt::format("`{}` is not the name of a node, such as gpu-node-3", shown(node)));
  }
  const auto pins = static_cast<int>(service.pins.size());
  if (pins > service.max_replicas && (mapping.find("replicas") || mapping.find("max_replicas"))) {
    mapping.near("pin_to").fail(fmt::format("names {} places, but the service has at most {}", pins,
                                            counted(service.max_replicas, "replica")));
  }
  service.min_replicas = std::max(service.min_replicas, pins);
  service.max_replicas = std::max(service.max_replicas, pins);
}

Type<planning::Service> service() {
  using S = planning::Service;
  const Type<int> count = integer(1, planning::most_service_replicas);
  return Table<S>("service", {})
      .include(tenant_table(), &S::tenant,
               {"replicas", "shared_among", "start", "requests", "command", "endpoint", "mig"})
      .add(key<S>(
          "demand", arrivals(),
          "When the requests of all its replicas together are due. The plan chooses how many share them.",
          [](S& service, Arrivals demand) {
            service.tenant.arrivals = std::move(demand);
            service.divides_demand = true;
          }))
      .add(key<S>("replicas", count, "Fixes their number.",
                  [](S& service, int replicas) { service.tenant.replicas = replicas; }))
      .add(key<S>("min_replicas", &S::min_replicas, count, "The fewest that the plan may choose."))
      .add(key<S>("max_replicas", &S::max_replicas, count, "The most that the plan may choose."))
      .add(key<S>("keep_alone", &S::keep_alone, boolean(), "Each replica has a GPU to itself."))
      .add(key<S>("keep_apart", &S::keep_apart, names(),
                  "Services with which it never shares a GPU. Its own name spreads its replicas."))
      .add(key<S>("gpus", &S::gpu_types, names(), "The GPU types that it may use.").by_default("all"))
      .add(key<S>("pinned", &S::stays, boolean(), "With `plan --from`, its replicas stay where they are."))
      .add(key<S>("pin_to", &S::pins, names(),
                  "Nodes that get one of its replicas each. Name a node twice for two."))
      .finish(finish_service)
      .type();
}

Type<planning::Spare> spare() {
  return Table<planning::Spare>(
             "spare",
             {key<planning::Spare>("demand", &planning::Spare::demand_percent, percentage(0, 1000),
                                   "Plan for this much more demand."),
              key<planning::Spare>("nodes", &planning::Spare::nodes, integer(0, 1000),
                                   "Idle nodes of each type in use, to stand in for one that fails.")})
      .type();
}

Type<planning::ClusterPlatform> platform() {
  std::vector<std::pair<std::string, planning::ClusterPlatform>> meanings;
  meanings.reserve(planning::all_platforms.size());
  for (const planning::ClusterPlatform one : planning::all_platforms)
    meanings.emplace_back(to_string(one), one);
  return choice(meanings);
}

Names check_types(const planning::Fleet& fleet, const Value& list) {
  Names known;
  const std::vector<Value> mappings = list.children();
  for (std::size_t index = 0; index < mappings.size(); ++index) {
    const planning::GpuType& type = fleet.types[index];
    const Value& mapping = mappings[index];
    if (std::ranges::count(known, type.name) > 0) {
      mapping.near("name").fail(
          fmt::format("another GPU type is called `{}` too; give each a `name`", shown(type.name)));
    }
    known.push_back(type.name);
    if (type.price.has_value() != fleet.types.front().price.has_value())
      mapping.near("price").fail("give every GPU type a `price`, or none");
    if (const auto reason = planning::unsupported(fleet.platform, type.sharing, type.time_slice))
      mapping.near("sharing").fail(*reason);
    if (type.per_node > 1 && fleet.platform == planning::ClusterPlatform::any) {
      mapping.near("per_node")
          .fail(
              "needs a platform, such as `platform: kubernetes`; without one each GPU is planned by itself");
    }
  }
  return known;
}

void check_names(const Names& given, const Names& known, const Value& place, std::string_view what) {
  for (const std::string& name : given) {
    if (std::ranges::count(known, name) > 0) continue;
    place.fail(fmt::format("there is no {} `{}`; {}", what, shown(name), suggestion(name, known)));
  }
}

void finish_fleet(planning::Fleet& fleet, const Value& document) {
  fleet.run.drain_given = document.find("drain").has_value();
  fleet.run.duration_given = document.find("duration").has_value();
  if (const auto split = document.find("split_count");
      split && fleet.platform != planning::ClusterPlatform::hami)
    split->fail("applies only with `platform: hami`");
  const Names types = check_types(fleet, document.near("gpus"));
  for (planning::GpuType& type : fleet.types)
    type.is_pinned = planning::pins_gpus(fleet.platform) && !type.mode().partitions;
  const Value list = document.near("services");
  Scenario together{.duration = fleet.run.duration, .duration_given = true};
  Names services;
  for (const planning::Service& service : fleet.services) {
    services.push_back(service.tenant.name);
    together.tenants.push_back(service.tenant);
  }
  // A value without the key `tenants` stands for that list itself.
  check_rules(together, list);
  const std::vector<Value> mappings = list.children();
  for (std::size_t index = 0; index < mappings.size(); ++index) {
    check_names(fleet.services[index].keep_apart, services, mappings[index].near("keep_apart"), "service");
    check_names(fleet.services[index].gpu_types, types, mappings[index].near("gpus"), "GPU type");
  }
}

Table<planning::Fleet> make_fleet_table() {
  using F = planning::Fleet;
  const auto of_run = [](auto member) {
    return [member](F& fleet, auto value) { fleet.run.*member = std::move(value); };
  };
  return Table<F>("fleet",
                  {key<F>("version", format_version().shape, "The version of this format.").required(),
                   key<F>("name", name(), "Its name in results.", of_run(&Scenario::name))
                       .by_default("the file's name"),
                   key<F>("description", free_text(), "For whoever reads the file.",
                          [](F&, const std::string&) {}),
                   key<F>("platform", &F::platform, platform(),
                          "What will run it: the plan holds only what that can enforce."),
                   key<F>("split_count", &F::split_count, integer(1, limits::replicas),
                          "With `platform: hami`: its `deviceSplitCount`, the most pods on a GPU."),
                   key<F>("duration", duration(1us, limits::time),
                          "The least that each mix is simulated for. Request logs are always played whole.",
                          of_run(&Scenario::duration))
                       .by_default("5s"),
                   key<F>("warmup", duration(0s, limits::time), "Requests due before this are left out.",
                          of_run(&Scenario::warmup))
                       .by_default("0s"),
                   key<F>("drain", duration(0s, limits::time),
                          "How long after `duration` requests are still served.", of_run(&Scenario::drain))
                       .by_default("10s"),
                   key<F>("seed", unsigned_integer(), "The same seed gives the same plan.",
                          of_run(&Scenario::seed))
                       .by_default("1"),
                   key<F>("headroom", &F::headroom_percent, percentage(0, 90),
                          "The share of each latency bound, of memory and of each replica's capacity that "
                          "stays unused."),
                   key<F>("spare", &F::spare, spare(), "Capacity for growth and for failures."),
                   key<F>("gpus", &F::types, list_of(gpu_type(), 1, most_types), "The GPUs that can be had.")
                       .required(),
                   key<F>("services", &F::services, list_of(service(), 1, limits::tenants), "What must run.")
                       .required(),
                   anchors_key<F>()})
      .finish(finish_fleet);
}

}  // namespace

const Table<planning::Fleet>& fleet_table() {
  static const Table<planning::Fleet> table = make_fleet_table();
  return table;
}

}  // namespace cotenant::keys
