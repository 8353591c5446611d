#pragma once

#include <map>
#include <string>
#include <string_view>

#include "deploy/formats.hpp"

namespace cotenant::deploy {

// The node label that ties pods to their pool.
inline constexpr std::string_view pool_label = "cotenant/pool";

// The first lines of a Kubernetes object.
std::string object_head(std::string_view api_version, std::string_view kind, std::string_view name,
                        const std::optional<std::string>& in_namespace);

enum class Rollout { pod_by_pod, all_at_once };

// Replicas of one service that go to the same place, and how their pods ask for it.
struct Pods {
  std::string place;
  int count = 0;
  Rollout rollout = Rollout::pod_by_pod;
  std::string in_spec;
  std::string in_resources;
  std::string in_container;
};

// A file of Kubernetes objects, which warns of each service that a rollout would take down.
class Manifest {
 public:
  Manifest(const Deployment& deployment, std::string head)
      : deployment_(deployment), text_(std::move(head)) {}

  void add_object(std::string_view api_version, std::string_view kind, std::string_view name,
                  const std::string& body);
  // As one Deployment.
  void add_pods(const Layout& layout, const Resident& resident, const Pods& pods);

  [[nodiscard]] ExportedFile file() const;

 private:
  struct Service {
    int deployments = 0;
    int pods = 0;
    bool stays_up = false;
  };

  const Deployment& deployment_;
  std::string text_;
  std::map<std::string, Service> services_;
};

}  // namespace cotenant::deploy
