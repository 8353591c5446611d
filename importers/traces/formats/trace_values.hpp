#pragma once

#include <optional>
#include <string_view>

#include "importers/traces/trace.hpp"

// What the readers of all trace formats share: CUDA's names, and numbers brought into range.
namespace cotenant::importers {

// Of AMD's runtime, whose functions are named as CUDA's are.
bool is_hip_call(std::string_view function);

// None for a function that neither submits work nor waits for it. Takes "cudaLaunchKernel_v7000" too.
std::optional<Call::Kind> kind_of_call(std::string_view function);

// "ProfilerStep" for "ProfilerStep#4".
std::string_view without_number(std::string_view name);

// From "Memcpy HtoD (Pageable -> Device)", "[CUDA memcpy Host-to-Device]", "MemcpyH2D" and the like.
void describe_copy(Operation& copy, std::string_view name);

// Nanoseconds. None for times that no clock gives, with which later sums would overflow.
std::optional<Interval> checked_interval(long double start, long double length);

// Geometry that a profiler left out (0) keeps its default. Without a grid a kernel fills the card, for that
// flatters no way of sharing.
void set_geometry(Operation& kernel, double blocks, double threads, double registers, double shared_memory);

Bytes clamped_bytes(double count);

// Readers call this as they go, so that an oversized trace is refused before it fills the memory.
void check_record_count(const Trace& trace);

}  // namespace cotenant::importers
