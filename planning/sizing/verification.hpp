#pragma once

#include "planning/sizing/sizing.hpp"

// A sizing, tried on a device.
namespace cotenant::planning {

struct VerifiedPoint {
  std::size_t point = 0;  // Index into the sizing's curve.
  Trial trial;
};

struct Verification {
  enum class Outcome { confirmed, fewer_fit, more_fit };

  Outcome outcome = Outcome::confirmed;
  // The most that fit on the device. None where the runs ended before the limit showed.
  std::optional<int> max_replicas;
  // What may be deployed: the sizing's recommendation if the device bore it out, else the nearest that
  // fitted.
  std::optional<std::size_t> deployable;
  std::vector<VerifiedPoint> points;  // Rising.
  // Of the first run, with the throttling and the warnings of all.
  Origin origin;
  // What runs that were asked to be short have left out. Else empty.
  std::string left_out;
  int programs = 0;  // Tenants that ran the user's own command; the others ran stand-in kernels.
  int stand_ins = 0;
};

// Plays the answer and the count or rate after it. Where the device disagrees about a count, it follows the
// curve until the limit shows. Without `duration`, a run is as long as the percentiles need, up to 30 s; an
// InputError if that is too short for some tenant to have its effect.
Verification verify(const Sizing& sizing, const Play& play, std::optional<Duration> duration);

}  // namespace cotenant::planning
