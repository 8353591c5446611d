#pragma once

#include <optional>
#include <vector>

#include "timeline/records.hpp"

namespace cotenant::analysis {

// Joins a replica's stretches that overlap, or follow each other at once, into the slices that people see.
class Slices {
 public:
  explicit Slices(std::size_t replicas) : open_(replicas) {}

  // The replica's slice before this stretch, if that is now complete.
  std::optional<ExecutionRecord> add(const ExecutionRecord& stretch);
  // The last slice of each replica that ran.
  [[nodiscard]] std::vector<ExecutionRecord> unfinished() const;

 private:
  std::vector<std::optional<ExecutionRecord>> open_;  // By replica.
};

}  // namespace cotenant::analysis
