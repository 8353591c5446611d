#pragma once

#include <string_view>

#include "recorder/library/cupti.hpp"

// What CUPTI is asked for under each order, beside the memory and streams that it always reports.
namespace cotenant::recorder {

// Whether a function of the runtime or the driver belongs in what was ordered.
bool is_traced(std::string_view function, Order order);

// Throws a std::runtime_error where kernels cannot be traced.
void start_tracing(const Cupti& cupti, Order order);
void stop_tracing(const Cupti& cupti);

}  // namespace cotenant::recorder
