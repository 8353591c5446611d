#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "planning/platform.hpp"

// Who runs where, as every deployment file needs it, whether a sizing or a plan decided it.
namespace cotenant::deploy {

struct Resident {
  std::string name;
  int replicas = 1;  // On one node.
  std::string mig_profile;
  std::string mig_instance;
  std::optional<int> mps_thread_percent;

  bool operator==(const Resident&) const = default;
};

// How one node is set up, and who runs on it.
struct Layout {
  std::string gpu_name;  // As the driver reports it. Empty: any.
  int gpus = 1;
  Sharing sharing = Sharing::time_slicing;
  TimeSlice time_slice = TimeSlice::standard;
  int slots = 1;  // Per GPU.
  std::vector<Resident> residents;

  [[nodiscard]] bool mixed() const { return residents.size() > 1; }
  bool operator==(const Layout&) const = default;
};

// Nodes that are interchangeable. A node with several services is a pool by itself, because a scheduler holds
// the count of a service in a pool, and not on each of its nodes.
struct Pool {
  std::string label;
  Layout layout;
  std::vector<std::string> nodes;
};

struct Deployment {
  std::string name;
  std::string basis;  // What it rests on: "a simulation".
  ClusterPlatform sized_for = ClusterPlatform::any;
  std::vector<Pool> pools;
  std::optional<std::string> kubernetes_namespace;
  std::map<std::string, std::string> images;  // By service.
};

// `nodes` names the node of each layout.
std::vector<Pool> pools_of(const std::string& name, const std::vector<Layout>& layouts,
                           const std::vector<std::string>& nodes);

// Throws an InputError if the platform would run anything other than what was simulated.
void require_enforceable(const Deployment& deployment, ClusterPlatform platform);

// How many instances of each MIG profile one GPU of the node has.
std::map<std::string, int> mig_instances(const Layout& layout);

}  // namespace cotenant::deploy
