#include "scenario/keys/check_keys.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "scenario/expectations.hpp"
#include "scenario/keys/range_keys.hpp"
#include "scenario/yaml/scalars.hpp"
#include "scenario/yaml/words.hpp"

namespace cotenant::keys {
namespace {

using namespace yaml;

using Subjects = std::vector<std::string>;

struct CheckRow {
  std::string name;
  Check::Of of;
  Subjects subjects;
  Type<Check> type;
  std::string help;
};

Type<Check> range_check(const Type<StatedRange>& range) {
  return {.shape = range.shape, .read = [read = range.read](const Value& value) {
            const StatedRange stated = read(value);
            return Check{.wanted = stated.words, .range = stated.bounds};
          }};
}

Type<Check> word_check(const std::vector<std::string>& words) {
  const Type<std::size_t> index = word_among(words);
  return {.shape = index.shape,
          .read = [=](const Value& value) { return Check{.wanted = words[index.read(value)]}; }};
}

Type<Check> kernel_check() {
  const Type<std::string> text = name();
  return {.shape = text.shape, .read = [=](const Value& value) { return Check{.wanted = text.read(value)}; }};
}

Type<Check> truth_check() {
  const Type<bool> truth = boolean();
  return {.shape = truth.shape,
          .read = [=](const Value& value) { return Check{.wanted = truth.read(value) ? "true" : "false"}; }};
}

Type<Check> sms_check() {
  const Type<std::vector<int>> list = list_of(integer(0, 4095), 1, 4096);
  return {.shape = list.shape, .read = [=](const Value& value) {
            const std::vector<int> sms = list.read(value);
            return Check{.wanted = fmt::format("{}", fmt::join(sms, ", ")), .sms = sms};
          }};
}

std::vector<CheckRow> make_check_rows() {
  using enum Check::Of;
  const Subjects run{"run"};
  const Subjects tenant{"tenant"};
  const Subjects kernel{"kernel"};
  const Subjects call{"call"};
  const Subjects both{"kernel", "call"};
  const Type<Check> time = range_check(time_range());
  const Type<Check> number = range_check(count_range());
  const Type<Check> other = kernel_check();
  return {
      {"verdict", verdict, run, word_check({"concurrent", "time-sliced", "kernel-exclusive", "uncontended"}),
       "how the replicas shared the GPU"},
      {"slice", slice, run, time, "the median time slice"},
      {"switch", context_switch, run, time, "the median context switch"},
      {"overlap", overlap, run, time, "for how long kernels of several replicas ran at the same instant"},
      {"status", status, tenant, word_check({"ok", "out-of-memory", "crashed", "hung", "failed"}),
       "how it ended. A failure that is expected does not make the exit code 4"},
      {"requests", requests, tenant, number, "how many it finished"},
      {"p50", p50, tenant, time, "its median latency"},
      {"p95", p95, tenant, time, "that percentile of its latency"},
      {"p99", p99, tenant, time, "that percentile of its latency"},
      {"cpu", cpu, tenant, range_check(percent_range()), "its CPU use, 100% being one core"},
      {"count", count, both, number, "how many there were"},
      {"start", start, both, time, "when the first started"},
      {"end", end, both, time, "when the last ended"},
      {"duration", duration, both, time, "how long each took, time switched out included"},
      {"after", after, both, other, "it starts only when that kernel has ended"},
      {"before", before, both, other, "it has ended when that kernel starts"},
      {"ends_during", ends_during, both, other, "it ends while that kernel is queued or running"},
      {"delay", delay, kernel, time, "for each launch, the time from the call to its first block"},
      {"last_block", last_block, kernel, time, "when its last block started"},
      {"overlaps", overlaps, kernel, other,
       "at some instant it runs beside that kernel, neither switched out"},
      {"apart_from", apart_from, kernel, other, "it never runs beside that kernel"},
      {"at_once", at_once, kernel, number, "the most of its launches that ran at the same instant"},
      {"sms", sms, kernel, sms_check(), "the SMs that got its blocks 0, 1, 2 and so on, in every launch"},
      {"sms_used", sms_used, kernel, number, "how many different SMs got a block of it"},
      {"starves", starves, kernel, truth_check(), "whether a grid gave up its `grid_barrier`"},
      {"blocked", blocked, call, truth_check(), "whether any took 1 ms or more"},
      {"waits_for", waits_for, call, other,
       "the longest was made before that kernel ended, and returned only then"},
      // The last cause, unknown, is none to expect.
      {"cause", cause, call,
       word_check({blocking_cause_words.begin(), std::prev(blocking_cause_words.end())}),
       "why the longest blocked"},
      {"queued", queued, call, number,
       "the kernels that were launched and had not ended when the longest was made"},
  };
}

const std::vector<CheckRow>& check_rows() {
  static const std::vector<CheckRow> rows = make_check_rows();
  return rows;
}

std::string subject_kind(const Expectation& item) {
  if (item.call) return "call";
  if (!item.kernel.empty()) return "kernel";
  return item.tenant.empty() ? "run" : "tenant";
}

}  // namespace

std::vector<Key<Expectation>> check_keys() {
  std::vector<Key<Expectation>> keys;
  for (const CheckRow& row : check_rows()) {
    const auto add = [&row](Expectation& item, const Value& value) {
      Check& check = item.checks.emplace_back(row.type.read(value));
      check.of = row.of;
      check.key = row.name;
      check.where = value.where();
    };
    keys.push_back(key<Expectation>(row.name, unread(row.type.shape),
                                    fmt::format("Of a {}: {}.", listed(row.subjects), row.help), add));
  }
  return keys;
}

void require_fitting_checks(const Expectation& item, const Value& mapping) {
  const std::string kind = subject_kind(item);
  std::vector<std::string> fitting;
  for (const CheckRow& row : check_rows()) {
    if (std::ranges::count(row.subjects, kind) > 0) fitting.push_back(row.name);
  }
  const std::string choices = fmt::format("a {} has {}", kind, listed(fitting, "and"));
  if (item.checks.empty()) mapping.fail("expects nothing; " + choices);
  for (const Check& check : item.checks) {
    if (std::ranges::count(fitting, check.key) == 0) {
      const CheckRow& row = *std::ranges::find(check_rows(), check.of, &CheckRow::of);
      throw InputError(check.where, fmt::format("is a check on a {}, and the subject here is a {}; {}",
                                                listed(row.subjects), kind, choices));
    }
    if (!item.call && check.names_a_kernel() && check.wanted == item.kernel && item.tenant.empty()) {
      throw InputError(check.where, "names the subject itself; `at_once` tells whether its launches overlap");
    }
  }
}

}  // namespace cotenant::keys
