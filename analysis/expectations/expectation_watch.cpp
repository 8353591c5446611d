#include "analysis/expectations/expectation_watch.hpp"

#include <algorithm>

#include "analysis/expectations/judge.hpp"

namespace cotenant::analysis {

ExpectationWatch::ExpectationWatch(const Scenario& scenario, const NameTable& names)
    : scenario_(&scenario), names_(&names), roster_(scenario) {
  if (!scenario.expect) return;
  for (const Expectation& item : scenario.expect->items) watch(item);
}

void ExpectationWatch::watch(const Expectation& item) {
  using enum Check::Of;
  if (!item.call && item.kernel.empty()) return watched_.push_back({.item = &item});

  Watched watched{.item = &item};
  Evidence& evidence = watched.evidence;
  if (item.nth) watched.calls_so_far.resize(roster_.instances());
  if (item.since) evidence.others[item.since->kernel];
  bool needs_blocks = item.since && item.since->point == Moment::Point::last_block;
  for (const Check& check : item.checks) {
    if (check.names_a_kernel()) evidence.others[check.wanted];
    if (check.of == overlaps || check.of == apart_from) evidence.beside[check.wanted];
    if (check.of == at_once) evidence.beside[""];
    if (check.of == sms) evidence.subject.sms_of_blocks.resize(check.sms.size());
    needs_blocks = needs_blocks || check.of == last_block || check.of == sms || check.of == sms_used;
  }
  detail_ = std::max(
      {detail_, item.call ? Detail::calls : Detail::kernels, needs_blocks ? Detail::blocks : detail_});
  watched_.push_back(std::move(watched));
}

bool ExpectationWatch::selects(const Expectation& item, ReplicaIndex replica, NameId kernel) const {
  return (item.tenant.empty() || item.tenant == scenario_->tenants[roster_[replica].tenant].name) &&
         (item.kernel.empty() || item.kernel == names_->name_of(kernel));
}

template <typename Kind>
void ExpectationWatch::note(const Kind& record, NameId kernel) {
  for (auto& [item, evidence, calls_so_far] : watched_) {
    if (!item->call && !item->kernel.empty() && selects(*item, record.replica, kernel))
      evidence.subject.add(record);
    const auto other = evidence.others.find(names_->name_of(kernel));
    if (other != evidence.others.end()) other->second.add(record);
  }
}

void ExpectationWatch::on(const ExecutionRecord& execution) {
  for (Watched& watched : watched_) {
    for (auto& [other, both] : watched.evidence.beside) both.add(execution);
  }
}

void ExpectationWatch::on(const KernelRecord& kernel) {
  note(kernel, kernel.name);
  for (Watched& watched : watched_) {
    for (auto& [other, both] : watched.evidence.beside) {
      both.add(kernel, selects(*watched.item, kernel.replica, kernel.name),
               other == names_->name_of(kernel.name));
    }
  }
}

void ExpectationWatch::on(const BlockRecord& block) {
  note(block, block.kernel);
}

void ExpectationWatch::on(const StarvationRecord& starvation) {
  note(starvation, starvation.kernel);
}

void ExpectationWatch::on(const CallRecord& call) {
  for (auto& [item, evidence, calls_so_far] : watched_) {
    if (item->call != call.call || !selects(*item, call.replica, call.kernel)) continue;
    if (item->nth && ++calls_so_far[roster_.instance_of(call.replica, call.instance)] != *item->nth) continue;
    evidence.subject.add(call);
  }
}

void ExpectationWatch::settle(Instant time) {
  for (Watched& watched : watched_) {
    for (auto& [other, both] : watched.evidence.beside) both.settle(time);
  }
}

std::vector<ExpectationOutcome> ExpectationWatch::outcomes(const Summary& summary) {
  using enum ExpectationOutcome::State;
  settle(never);
  const Origin& origin = summary.origin;
  const Platform platform{origin.gpu, origin.generation, origin.sm_count,
                          origin.source == Source::simulated ? scenario_->gpu.get() : nullptr};
  std::vector<ExpectationOutcome> outcomes;
  for (const Watched& watched : watched_) {
    const Expectation& item = *watched.item;
    const std::string reason = scenario_->expect->why_skipped(item, platform);
    for (const Check& check : item.checks) {
      const Judgement judgement = reason.empty() ? judge(check, {item, watched.evidence, summary, roster_})
                                                 : Judgement{false, reason};
      const auto state = judgement.met ? met : missed;
      outcomes.push_back({.state = reason.empty() ? state : skipped,
                          .line = check.where.line,
                          .subject = item.subject,
                          .expected = expected_words(item, check),
                          .observed = judgement.observed,
                          .status_of = check.of == Check::Of::status ? item.tenant : ""});
    }
  }
  return outcomes;
}

}  // namespace cotenant::analysis
