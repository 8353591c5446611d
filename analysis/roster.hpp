#pragma once

#include <vector>

#include "scenario/scenario.hpp"

namespace cotenant::analysis {

// Where each replica of a scenario belongs.
class Roster {
 public:
  struct Place {
    int tenant = 0;
    // Replicas take turns only within a partition: the whole GPU, or a MIG instance.
    std::size_t partition = 0;
    // Instances are numbered through the whole scenario.
    std::size_t first_instance = 0;
    std::size_t instances = 0;
  };

  explicit Roster(const Scenario& scenario);

  [[nodiscard]] const Place& operator[](ReplicaIndex replica) const { return places_[replica]; }
  [[nodiscard]] std::size_t instance_of(ReplicaIndex replica, InstanceIndex instance) const {
    return places_[replica].first_instance + instance;
  }

  [[nodiscard]] std::size_t tenants() const { return tenants_; }
  [[nodiscard]] std::size_t replicas() const { return places_.size(); }
  [[nodiscard]] std::size_t instances() const { return instances_; }
  [[nodiscard]] std::size_t partitions() const { return partitions_; }

 private:
  std::vector<Place> places_;
  std::size_t tenants_;
  std::size_t instances_ = 0;
  std::size_t partitions_ = 1;
};

}  // namespace cotenant::analysis
