#include "analysis/expectations/judge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/blame/blocked_calls.hpp"
#include "base/readable.hpp"
#include "timeline/sink.hpp"

namespace cotenant::analysis {
namespace {

using Of = Check::Of;

// A call can seem to return this long before the kernel that it waited for ends: host and GPU have two
// clocks.
constexpr Duration clock_disagreement = 50us;

std::string signed_time(Duration time) {
  return time < 0s ? "-" + readable(-time) : readable(time);
}

Judgement judge_word(const Check& check, std::string_view word) {
  return {word == check.wanted, std::string(word)};
}

Judgement judge_truth(const Check& check, bool truth, const std::string& detail) {
  return {truth == (check.wanted == "true"), fmt::format("{}{}", truth, detail)};
}

Judgement judge_count(const Check& check, std::int64_t count) {
  return {check.range.contains(static_cast<double>(count)), std::to_string(count)};
}

Judgement judge_time(const Check& check, std::optional<Duration> time) {
  if (!time) return {false, "there was none"};
  const auto nanoseconds = static_cast<double>(time->count());
  if (check.range.contains(nanoseconds)) return {true, signed_time(*time)};
  // Three digits may not show a near miss.
  const double bound = nanoseconds < check.range.least ? check.range.least : check.range.most;
  const bool alike = signed_time(from_nanoseconds(bound)) == signed_time(*time);
  return {false, alike ? fmt::format("{} µs", to_microseconds(*time)) : signed_time(*time)};
}

Judgement judge_each(const Check& check, const Extremes& times) {
  const Judgement least = judge_time(check, times.least);
  const Judgement most = judge_time(check, times.most);
  return {least.met && most.met,
          least.observed == most.observed ? least.observed : least.observed + " to " + most.observed};
}

Judgement judge_run(const Check& check, const Verdict& verdict) {
  if (verdict.execution == Execution::unknown) return {false, "a program's kernels were not seen"};
  if (verdict.busy == 0s) return {false, "no kernel ran"};
  if (check.of == Of::slice) return judge_time(check, verdict.slice);
  if (check.of == Of::context_switch) return judge_time(check, verdict.context_switch);
  if (check.of == Of::overlap) return judge_time(check, verdict.overlap);
  return judge_word(check, to_string(verdict.execution));
}

// As for an SLO, a request that never ended counts as infinitely late.
Judgement judge_latency(const Check& check, const TenantLatency& served, double quantile) {
  if (served.latency.empty()) return {false, "no request finished"};
  const std::int64_t rank = nearest_rank(quantile, served.latency.count() + served.unfinished);
  if (rank > served.latency.count()) return {false, "that request never finished"};
  return judge_time(check, served.latency.at_rank(rank));
}

Judgement judge_tenant(const Check& check, const TenantSummary& tenant) {
  switch (check.of) {
    case Of::requests:
      return judge_count(check, tenant.served.latency.count());
    case Of::p50:
      return judge_latency(check, tenant.served, 0.5);
    case Of::p95:
      return judge_latency(check, tenant.served, 0.95);
    case Of::p99:
      return judge_latency(check, tenant.served, 0.99);
    case Of::cpu:
      if (!tenant.cpu_cores) return {false, "it was not measured"};
      return {check.range.contains(100 * *tenant.cpu_cores), fmt::format("{:.1f}%", 100 * *tenant.cpu_cores)};
    default:
      return judge_word(check, to_string(tenant.served.status));
  }
}

std::optional<Instant> instant_of(const Sightings& seen, Moment::Point point) {
  if (point == Moment::Point::last_block) return seen.last_block;
  return point == Moment::Point::start ? seen.start : seen.end;
}

Judgement judge_moment(const Check& check, const Hearing& hearing, Moment::Point point) {
  std::optional<Instant> zero = run_start;
  if (const std::optional<Moment>& since = hearing.item.since) {
    const Sightings& other = hearing.evidence.others.at(since->kernel);
    if (other.count == 0) return {false, fmt::format("kernel {} never ran", since->kernel)};
    zero = instant_of(other, since->point);
  }
  const std::optional<Instant> instant = instant_of(hearing.evidence.subject, point);
  if (!zero || !instant) return {false, "no block was recorded"};
  return judge_time(check, *instant - *zero);
}

Judgement judge_co_running(const Check& check, const CoRunning& both) {
  if (both.overflowed()) return {false, "too many kernels in one request to follow"};
  if (check.of == Of::at_once) return judge_count(check, both.most_of_first());
  const bool overlapped = both.together() > 0s;
  return {overlapped == (check.of == Of::overlaps),
          overlapped ? "together for " + readable(both.together()) : "never together"};
}

Judgement judge_relation(const Check& check, const Hearing& hearing) {
  const Evidence& evidence = hearing.evidence;
  const Sightings& seen = evidence.subject;
  const Sightings& other = evidence.others.at(check.wanted);
  if (other.count == 0) return {false, fmt::format("kernel {} never ran", check.wanted)};
  const auto words = [&](const char* did, Duration later, const char* other_did) {
    return fmt::format("{} {} {} {} {}", did, readable(std::chrono::abs(later)),
                       later < 0s ? "before" : "after", check.wanted, other_did);
  };
  switch (check.of) {
    case Of::after:
      return {seen.start >= other.end, words("started", seen.start - other.end, "ended")};
    case Of::before:
      return {seen.end <= other.start, words("ended", seen.end - other.start, "started")};
    case Of::ends_during:
      if (seen.end < other.launched)
        return {false, words("ended", seen.end - other.launched, "was launched")};
      return {seen.end < other.end - (hearing.item.call ? clock_disagreement : 0s),
              words("ended", seen.end - other.end, "ended")};
    case Of::waits_for:
      if (seen.longest.begin >= other.end)
        return {false, words("was made", seen.longest.begin - other.end, "ended")};
      return {seen.longest.end >= other.end - clock_disagreement,
              fmt::format("took {}, {}", readable(seen.duration.most),
                          words("returned", seen.longest.end - other.end, "ended"))};
    default:
      return judge_co_running(check, evidence.beside.at(check.wanted));
  }
}

// "0, 1/3, -": block 1 got two SMs in different launches, and block 2 never ran.
Judgement judge_sms(const Check& check, const Sightings& seen) {
  std::string observed;
  for (const std::set<int>& sms : seen.sms_of_blocks) {
    std::string words;
    for (const int sm : sms) words += fmt::format("{}{}", words.empty() ? "" : "/", sm);
    observed += fmt::format("{}{}", observed.empty() ? "" : ", ", words.empty() ? "-" : words);
  }
  return judge_word(check, observed);
}

Judgement judge_starvation(const Check& check, const std::optional<StarvationRecord>& starved) {
  if (!starved) return judge_truth(check, false, "");
  return judge_truth(
      check, true,
      fmt::format(": {} waited for {} more", counted(starved->resident_blocks, "resident block"),
                  starved->unplaced_blocks));
}

// The summary groups calls by cause, and knows the longest of each group.
Judgement judge_cause(const Check& check, const Hearing& hearing) {
  const CallRecord& call = hearing.evidence.subject.longest;
  if (!blocked_for_long(call)) return {false, "it did not block"};
  std::set<BlockedCalls::Cause> causes;
  for (const BlockedCalls& group : hearing.summary.blocked_calls) {
    if (group.tenant != hearing.roster[call.replica].tenant || group.call != call.call) continue;
    if (group.longest_at == call.begin) return judge_word(check, to_string(group.cause));
    if (group.longest >= call.end - call.begin) causes.insert(group.cause);
  }
  if (causes.size() != 1) return {false, "such calls blocked for several causes"};
  return judge_word(check, to_string(*causes.begin()));
}

Judgement judge_sighted(const Check& check, const Hearing& hearing) {
  const Sightings& seen = hearing.evidence.subject;
  if (seen.count == 0) return {false, hearing.item.call ? "no such call was made" : "it never ran"};
  switch (check.of) {
    case Of::count:
      return judge_count(check, seen.count);
    case Of::start:
      return judge_moment(check, hearing, Moment::Point::start);
    case Of::last_block:
      return judge_moment(check, hearing, Moment::Point::last_block);
    case Of::end:
      return judge_moment(check, hearing, Moment::Point::end);
    case Of::duration:
      return judge_each(check, seen.duration);
    case Of::delay:
      return judge_each(check, seen.delay);
    case Of::at_once:
      return judge_co_running(check, hearing.evidence.beside.at(""));
    case Of::sms:
      return judge_sms(check, seen);
    case Of::sms_used:
      return seen.sms.empty() ? Judgement{false, "no block was recorded"}
                              : judge_count(check, std::ssize(seen.sms));
    case Of::starves:
      return judge_starvation(check, seen.starved);
    case Of::blocked:
      return judge_truth(check, seen.duration.most >= long_call,
                         ": took up to " + readable(seen.duration.most));
    case Of::cause:
      return judge_cause(check, hearing);
    case Of::queued:
      return judge_count(check, seen.longest.queued);
    default:
      return judge_relation(check, hearing);
  }
}

}  // namespace

Judgement judge(const Check& check, const Hearing& hearing) {
  const Expectation& item = hearing.item;
  if (item.call || !item.kernel.empty()) return judge_sighted(check, hearing);
  if (item.tenant.empty()) return judge_run(check, hearing.summary.verdict);
  const auto tenant = std::ranges::find(hearing.summary.tenants, item.tenant, &TenantSummary::name);
  return tenant == hearing.summary.tenants.end() ? Judgement{false, "it did not take part"}
                                                 : judge_tenant(check, *tenant);
}

std::string expected_words(const Expectation& item, const Check& check) {
  std::string key = check.key;
  std::ranges::replace(key, '_', ' ');
  std::string words = key + " " + check.wanted;
  if (!item.since || (check.of != Of::start && check.of != Of::last_block && check.of != Of::end))
    return words;
  constexpr std::array points{"start", "last block", "end"};
  return fmt::format("{} since the {} of {}", words, points.at(static_cast<std::size_t>(item.since->point)),
                     item.since->kernel);
}

}  // namespace cotenant::analysis
