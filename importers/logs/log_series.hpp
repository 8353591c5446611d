#pragma once

#include <span>
#include <vector>

#include "importers/logs/draw_arrivals.hpp"
#include "importers/logs/log_rows.hpp"

// From rows of counts, rates or running totals to the requests of each stretch of time.
namespace cotenant::importers {

struct Series {
  std::vector<Bucket> buckets;  // At least one. The first may start before the first row.
  Duration step{};
};

// `times` are those of the rows, in their order.
Series series_of(std::span<const Duration> times, const LogRows& rows, const LogSource& source);

}  // namespace cotenant::importers
