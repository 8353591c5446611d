#pragma once

#include "scenario/scenario.hpp"

namespace cotenant::workloads {

// Throws an InputError for a trace of one batch size that would stand for larger batches.
void check_batch_sizes(const Tenant& tenant);

// Leaves the tenant with work for each batch size from 1 to its largest. Between two given sizes host and GPU
// time are interpolated linearly; outside them the nearest serves as it is.
void fill_batch_sizes(Tenant& tenant);

}  // namespace cotenant::workloads
