#include "importers/logs/log_clock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "importers/io/input_file.hpp"
#include "importers/io/written_date.hpp"

namespace cotenant::importers {
namespace {

using Clock = LogSource::Clock;

DatedStretch in_stated_zone(DatedStretch stretch) {
  const LogSource& source = *stretch.source;
  if (source.time_zone.empty()) return stretch;
  const auto offset = parse_utc_offset(source.time_zone);
  if (!offset) {
    throw InputError(source.where, fmt::format("`time_zone` is {}; write UTC, or an offset such as +01:00",
                                               quoted_excerpt(source.time_zone)));
  }
  if (stretch.start.zone != "UTC") stretch.start = {stretch.start.since_1970 - *offset, "UTC"};
  return stretch;
}

// Negative where there is a gap between them.
Duration overlap_of(const DatedStretch& one, const DatedStretch& other, Duration other_moved_by) {
  const Duration start = one.start.since_1970;
  const Duration other_start = other.start.since_1970 + other_moved_by;
  return std::min(start + one.length, other_start + other.length) - std::max(start, other_start);
}

// Outside its log a service's traffic is unknown, and the logs of two days may well share a few seconds.
bool kept_together(const DatedStretch& one, const DatedStretch& other, Duration other_moved_by = {}) {
  return 2 * overlap_of(one, other, other_moved_by) >= std::min(one.length, other.length);
}

// The whole days that make it overlap most. Whole weeks are preferred, for weekends differ.
Duration days_to_meet(const DatedStretch& anchor, const DatedStretch& stretch) {
  const std::int64_t nearest = (anchor.start.since_1970 - stretch.start.since_1970) / 24h;
  const auto merit = [&](std::int64_t days) {
    return std::pair(overlap_of(anchor, stretch, days * 24h), days % 7 == 0);
  };
  std::int64_t best = nearest;
  for (std::int64_t days = nearest - 1; days <= nearest + 8; ++days) {
    if (merit(days) > merit(best)) best = days;
  }
  return best * 24h;
}

std::string extent_of(const DatedStretch& stretch) {
  const LogOrigin& start = stretch.start;
  return fmt::format("{} runs from {} to {}{}", quoted_excerpt(stretch.source->file.filename().string()),
                     date_text(start.since_1970), date_text(start.since_1970 + stretch.length),
                     start.zone.empty() ? "" : " " + start.zone);
}

void require_one_speed(const DatedStretch& anchor, const DatedStretch& stretch) {
  if (anchor.source->speed_up == stretch.source->speed_up) return;
  throw InputError(
      stretch.source->where,
      fmt::format("dated logs share one clock, but this one has a `speed_up` of {} and {} one of {}. Give "
                  "them the same, or replay this one from its own start with `clock: own`",
                  stretch.source->speed_up, quoted_excerpt(anchor.source->file.filename().string()),
                  anchor.source->speed_up));
}

// Short logs that coincide as they are written can only be in one zone.
void require_one_zone(const DatedStretch& anchor, const DatedStretch& stretch, Duration moved_by) {
  if (anchor.start.zone == stretch.start.zone) return;
  if (kept_together(anchor, stretch, moved_by) && !kept_together(anchor, stretch, moved_by + 1h) &&
      !kept_together(anchor, stretch, moved_by - 1h)) {
    return;
  }
  const bool anchor_is_unsure = stretch.start.zone == "UTC";
  throw InputError(
      (anchor_is_unsure ? anchor : stretch).source->where,
      fmt::format("dated logs share one clock, but this one does not say how far it is from UTC: {}, and {}. "
                  "Give its `time_zone`, such as UTC or +01:00",
                  extent_of(anchor_is_unsure ? anchor : stretch),
                  extent_of(anchor_is_unsure ? stretch : anchor)));
}

[[noreturn]] void refuse_apart(const DatedStretch& anchor, const DatedStretch& stretch) {
  const bool by_day = stretch.source->clock == Clock::time_of_day;
  throw InputError(
      stretch.source->where,
      fmt::format("{} and {}, so they do not show how busy both are at once. Say how to line this log up: "
                  "{}`clock: own` starts it with the run, and `clock: date` leaves it where it is, with no "
                  "traffic outside it",
                  extent_of(stretch), extent_of(anchor),
                  by_day ? "" : "`clock: time-of-day` moves it by whole days, "));
}

bool names_window(const DatedStretch& stretch) {
  return stretch.source->from || stretch.source->to;
}

Duration start_beside(const DatedStretch& anchor, const DatedStretch& stretch) {
  const std::optional<Clock> clock = stretch.source->clock;
  // Who cuts one log in different places wants to see those parts together.
  const bool is_same_log = anchor.source->file.lexically_normal() == stretch.source->file.lexically_normal();
  if (is_same_log && !clock) return anchor.start.since_1970;
  const Duration moved_by = clock == Clock::time_of_day ? days_to_meet(anchor, stretch) : Duration{};
  const bool stays = clock == Clock::date || (!clock && anchor.source->clock == Clock::date);
  const bool apart = !stays && !kept_together(anchor, stretch, moved_by);
  // Who names two stretches of different times wants to see them together.
  if (apart && !clock && names_window(anchor) && names_window(stretch)) return anchor.start.since_1970;
  if (!apart) require_one_speed(anchor, stretch);
  constexpr Duration zones_apart = 26h;
  if (overlap_of(anchor, stretch, moved_by) > -zones_apart) require_one_zone(anchor, stretch, moved_by);
  if (apart) refuse_apart(anchor, stretch);
  return stretch.start.since_1970 + moved_by;
}

}  // namespace

std::vector<Duration> delays_on_one_clock(std::span<const DatedStretch> stretches) {
  if (stretches.empty()) return {};
  std::vector<DatedStretch> zoned(stretches.size());
  std::ranges::transform(stretches, zoned.begin(), in_stated_zone);
  // The others are held against the longest that stays in place, whatever their order in the file.
  const DatedStretch anchor = std::ranges::max(zoned, {}, [](const DatedStretch& stretch) {
    return std::tuple(stretch.source->clock != Clock::time_of_day, stretch.length, -stretch.start.since_1970);
  });
  std::vector<Duration> delays(zoned.size());
  std::ranges::transform(zoned, delays.begin(),
                         [&](const DatedStretch& stretch) { return start_beside(anchor, stretch); });
  const Duration origin = std::ranges::min(delays);
  for (Duration& delay : delays) delay -= origin;
  return delays;
}

}  // namespace cotenant::importers
