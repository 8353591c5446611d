#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "planning/platform.hpp"
#include "timeline/origin.hpp"

// Who runs where, as every deployment file needs it, whether a sizing or a plan decided it.
namespace cotenant::deploy {

struct Resident {
  std::string name;
  int replicas = 1;      // On one node.
  double cpu_cores = 1;  // For each replica.
  std::string mig_profile;
  std::string mig_instance;
  std::optional<int> mps_thread_percent;

  bool operator==(const Resident&) const = default;
};

struct Card {
  std::string name;  // As the driver reports it. Empty: any.
  Bytes memory;
  std::optional<Generation> generation;

  bool operator==(const Card&) const = default;
};

// How one node is set up, and who runs on it.
struct Layout {
  Card card;
  int gpus = 1;
  Sharing sharing = Sharing::time_slicing;
  TimeSlice time_slice = TimeSlice::standard;
  int slots = 1;  // Per GPU.
  std::vector<Resident> residents;
  // The residents fit on one GPU and carry all the demand, so more GPUs or nodes add no replicas.
  bool whole_demand = false;
  std::optional<Bytes> memory_used;  // On the fullest GPU, if every resident's is known.

  [[nodiscard]] bool mixed() const { return residents.size() > 1; }
  // On other nodes or GPUs than these, the residents could meet in mixes that were not simulated.
  [[nodiscard]] bool bound_to_node() const { return mixed() && !whole_demand; }
  [[nodiscard]] bool shared_by_mps() const { return sharing == Sharing::mps && slots > 1; }
  [[nodiscard]] int occupied_gpus() const { return whole_demand ? 1 : gpus; }
  bool operator==(const Layout&) const = default;
};

// Nodes that are interchangeable. A node with several services is a pool by itself, because a scheduler holds
// the count of a service in a pool, and not on each of its nodes.
struct Pool {
  std::string label;
  Layout layout;
  std::vector<std::string> nodes;

  [[nodiscard]] int occupied_nodes() const {
    return layout.whole_demand ? 1 : static_cast<int>(nodes.size());
  }
  [[nodiscard]] int replicas_of(const Resident& resident) const {
    return resident.replicas * occupied_nodes();
  }
};

inline constexpr int default_mps_user = 1000;

struct Deployment {
  std::string name;
  std::string basis;  // What it rests on: "a simulation".
  ClusterPlatform sized_for = ClusterPlatform::any;
  std::vector<Pool> pools;
  std::optional<std::string> kubernetes_namespace;
  std::map<std::string, std::string> images;  // By service.
  int mps_user = default_mps_user;
};

// `nodes` names the node of each layout.
std::vector<Pool> pools_of(const std::string& name, const std::vector<Layout>& layouts,
                           const std::vector<std::string>& nodes);

// Throws an InputError if the platform would run anything other than what was simulated.
void require_enforceable(const Deployment& deployment, ClusterPlatform platform);

// How many instances of each MIG profile one GPU of the node has.
std::map<std::string, int> mig_instances(const Layout& layout);

}  // namespace cotenant::deploy
