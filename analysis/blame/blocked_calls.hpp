#pragma once

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "analysis/stretch.hpp"
#include "analysis/summary.hpp"
#include "timeline/name_table.hpp"

namespace cotenant::analysis {

// "cudaFree"
std::string_view cuda_name(HostCall call);

// Finds why host calls blocked, and groups them.
class BlockedCallLog {
 public:
  // Both must outlive this.
  BlockedCallLog(const Scenario& scenario, const NameTable& names);

  // `ended`: the last of the replica's kernels to end during the call, or null.
  void add(int tenant, const CallRecord& call, const Stretch* ended);

  // The longest total first.
  [[nodiscard]] std::vector<BlockedCalls> groups() const;

 private:
  // What in a tenant's requests can make a call wait.
  struct Hazards {
    bool launch_blocking = false;
    std::set<std::int32_t> pageable_copy_steps;
    std::set<std::string> local_memory_kernels;
  };

  static Hazards hazards_of(const Tenant& tenant);
  [[nodiscard]] BlockedCalls::Cause cause_of(const Hazards& hazards, const CallRecord& call,
                                             bool waited) const;

  const NameTable* names_;
  int full_queue_;
  std::vector<Hazards> hazards_;
  std::map<std::tuple<int, HostCall, BlockedCalls::Cause, NameId>, BlockedCalls> groups_;
};

}  // namespace cotenant::analysis
