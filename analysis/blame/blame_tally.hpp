#pragma once

#include <optional>
#include <vector>

#include "analysis/blame/blame.hpp"

namespace cotenant::analysis {

// The blame of one tenant's requests, in bounded memory: its slowest requests, and sums for each narrow band
// of latency.
class BlameTally {
 public:
  explicit BlameTally(std::size_t tenants);

  void add(const BlamedRequest& blamed);

  [[nodiscard]] MeanBlame of_all() const { return of_slowest_bands(count_); }
  // Exact while that many requests are kept; then the band that the slowest 1% ends in counts in proportion.
  // Among hundreds of tenants it covers only those that are kept.
  [[nodiscard]] MeanBlame of_slowest_percent() const;
  // The slowest first.
  [[nodiscard]] std::vector<BlamedRequest> slowest() const;

 private:
  // The requests of a band, then the sum of each part of their blame, `passed_on` only where any has it.
  using Sums = std::vector<double>;

  [[nodiscard]] MeanBlame of_slowest_bands(std::int64_t requests) const;

  std::size_t tenants_;
  std::optional<int> band_bits_;
  std::size_t kept_;
  std::int64_t count_ = 0;
  std::vector<Sums> bands_;
  std::vector<BlamedRequest> slowest_;  // A heap, with the fastest of them on top.
};

}  // namespace cotenant::analysis
