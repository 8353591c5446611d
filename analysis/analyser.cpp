#include "analysis/analyser.hpp"

#include "analysis/blame/backlog.hpp"
#include "analysis/blame/blame_tally.hpp"
#include "analysis/blame/blocked_calls.hpp"
#include "analysis/blame/queue_causes.hpp"
#include "analysis/conditions.hpp"
#include "analysis/latency/latency_analysis.hpp"
#include "analysis/memory_watch.hpp"
#include "analysis/verdict/contention.hpp"
#include "analysis/warnings.hpp"
#include "scenario/ignored_keys.hpp"
#include "scenario/traced_card.hpp"
#include "timeline/sink.hpp"

namespace cotenant::analysis {
namespace {

// Records are analysed in batches of at least this many, which still fit the processor's first cache.
constexpr std::size_t smallest_batch = 128;

void drop_what_programs_hide(const Scenario& scenario, Summary& summary) {
  for (std::size_t index = 0; index < summary.tenants.size(); ++index) {
    if (!scenario.tenants[index].command) continue;
    // That a program's kernel was preempted can be inferred, but not when.
    summary.verdict.slice = summary.verdict.context_switch = std::nullopt;
    summary.verdict.full_slices = 0;
    TenantSummary& tenant = summary.tenants[index];
    // The figure is the model's: a real server does not tell its own.
    tenant.kv_cache_tokens.reset();
    // Without its kernels, all its latency would seem to be spent on the host.
    if (tenant.gpu_share > 0.0) continue;
    tenant.gpu_share.reset();
    tenant.blame.requests = tenant.tail_blame.requests = 0;
    tenant.first_token_blame.requests = tenant.gap_blame.requests = 0;
    tenant.slowest.clear();
  }
}

}  // namespace

struct Analyser::Parts {
  const Scenario& scenario;
  const NameTable& names;
  Listeners listeners;
  Roster roster{scenario};
  LatencyAnalysis latency{scenario};
  Backlog backlog{roster};
  Contention contention{scenario, roster};
  QueueCauses queue_causes{scenario, roster};
  MemoryWatch memory{roster};
  BlockedCallLog blocked_calls{scenario, names};
  std::vector<BlameTally> blame = std::vector(roster.tenants(), BlameTally(roster.tenants()));
  std::map<int, BlameTally> first_token_blame;  // By LLM tenant.
  std::map<int, BlameTally> gap_blame;
  std::vector<ExitRecord> exits = std::vector<ExitRecord>(roster.replicas());
  std::map<std::pair<int, std::string>, Starvation> starvation;
  std::size_t next_batch = smallest_batch;

  void add_blame(std::map<int, BlameTally>& tallies, const BlamedRequest& blamed) const {
    tallies.try_emplace(roster[blamed.request.replica].tenant, roster.tenants()).first->second.add(blamed);
  }
  void add_request(const RequestRecord& request);
  void analyse_before(Instant horizon);
  void add_tenants(Summary& summary) const;
  void add_replicas(Summary& summary) const;
};

void Analyser::Parts::add_request(const RequestRecord& request) {
  BlamedRequest& blamed = contention.blamer().blame(request);
  queue_causes.pass_on(blamed);
  // A request of the warm-up does not count, but the queue that it leaves does.
  if (request.due < run_start + scenario.warmup) return;
  blame[roster[request.replica].tenant].add(blamed);
  if (listeners.request) listeners.request(blamed);
  if (request.tokens == 0) return;
  std::vector<Duration> passed_on = std::move(blamed.blame.passed_on);
  RequestRecord until_first_token = request;
  until_first_token.end = request.first_token;
  BlamedRequest& first_token = contention.blamer().blame(until_first_token);
  first_token.blame.passed_on = std::move(passed_on);
  add_blame(first_token_blame, first_token);
}

void Analyser::Parts::analyse_before(Instant horizon) {
  backlog.release_stretches(horizon, [&](const Stretch& stretch) { contention.add(stretch); });
  contention.advance(horizon);
  // A kernel may seem to end just after the call that waited for it, because the two clocks differ.
  backlog.release_calls(horizon - launch_latency_bound, [&](const CallRecord& call) {
    const Stretch* ended =
        contention.blamer().last_to_end(call.replica, call.begin, call.end + launch_latency_bound / 4);
    blocked_calls.add(roster[call.replica].tenant, call, ended);
  });
  backlog.release_requests(horizon, [&](const RequestRecord& request) { add_request(request); });
  backlog.release_gaps(
      horizon, [&](const RequestRecord& gap) { add_blame(gap_blame, contention.blamer().blame(gap)); });
  backlog.release_memory(horizon, [&](const MemoryRecord& record) { memory.add(record); });
  const Instant reach = std::min(horizon, backlog.reach());
  contention.forget_before(reach);
  queue_causes.forget_before(reach);
  // What stays behind is looked at again only once as much has been added, so the work per record is
  // constant.
  next_batch = 2 * backlog.size() + smallest_batch + roster.instances();
}

void Analyser::Parts::add_tenants(Summary& summary) const {
  for (TenantLatency& served : latency.tenants()) {
    const std::size_t index = summary.tenants.size();
    std::optional<SloOutcome> slo = served.slo_outcome();
    summary.tenants.push_back(
        {.name = scenario.tenants[index].name,
         .replicas = scenario.tenants[index].replicas,
         .closed_loop = std::holds_alternative<ClosedLoop>(scenario.tenants[index].arrivals),
         .served = std::move(served),
         .slo = std::move(slo),
         .gpu_share = 0.0,
         .cpu_cores = 0.0,
         .peak_memory = memory.peak_of(index),
         .blame = blame[index].of_all(),
         .tail_blame = blame[index].of_slowest_percent(),
         .slowest = blame[index].slowest()});
    const std::optional<Llm>& llm = scenario.tenants[index].llm;
    if (!llm) continue;
    const auto slowest_of = [&](const std::map<int, BlameTally>& tallies) {
      const auto tally = tallies.find(static_cast<int>(index));
      return tally == tallies.end() ? MeanBlame{} : tally->second.of_slowest_percent();
    };
    TenantSummary& tenant = summary.tenants.back();
    tenant.kv_cache_tokens = llm->engine->kv_cache_tokens();
    tenant.first_token_blame = slowest_of(first_token_blame);
    tenant.gap_blame = slowest_of(gap_blame);
  }
}

void Analyser::Parts::add_replicas(Summary& summary) const {
  for (const Replica replica : replicas_of(scenario)) {
    const auto index = static_cast<ReplicaIndex>(summary.replicas.size());
    const ExitRecord& exit = exits[index];
    summary.replicas.push_back({.label = label_of(scenario, replica), .id = replica, .status = exit.status});
    summary.lost_records += exit.lost_records;
    TenantSummary& tenant = summary.tenants[replica.tenant];
    if (tenant.served.window > 0s)
      *tenant.gpu_share += ratio(contention.held_by(index), tenant.served.window);
    // A process that is killed says nothing more, and zero would pass for a measurement.
    const bool killed = exit.status == ReplicaStatus::crashed || exit.status == ReplicaStatus::hung;
    if (exit.cpu_time == 0s && (killed || scenario.tenants[replica.tenant].command)) tenant.cpu_cores.reset();
    if (tenant.cpu_cores && exit.time > run_start)
      *tenant.cpu_cores += ratio(exit.cpu_time, exit.time - run_start);
  }
  for (const Failure& failure : summary.origin.failures)
    summary.replicas[failure.replica].cause = failure.cause;
}

Analyser::Analyser(const Scenario& scenario, const NameTable& names, Listeners listeners)
    : parts_(new Parts{scenario, names, std::move(listeners)}) {}

Analyser::~Analyser() = default;

void Analyser::on(const RequestRecord& request) {
  parts_->latency.on(request);
  parts_->backlog.add(request);
}

void Analyser::on(const TokenRecord& tokens) {
  parts_->latency.on(tokens);
  if (tokens.count > 0 && tokens.time >= run_start + parts_->scenario.warmup) parts_->backlog.add(tokens);
}

void Analyser::on(const ExecutionRecord& execution) {
  parts_->backlog.add(execution);
}

void Analyser::on(const CopyRecord& copy) {
  parts_->backlog.add(copy);
}

void Analyser::on(const CallRecord& call) {
  if (blocked_for_long(call)) parts_->backlog.add(call);
}

void Analyser::on(const MemoryRecord& memory) {
  parts_->backlog.add(memory);
}

void Analyser::on(const StarvationRecord& starvation) {
  const Starvation first{.tenant = parts_->roster[starvation.replica].tenant,
                         .kernel = parts_->names.name_of(starvation.kernel),
                         .time = starvation.time,
                         .resident_blocks = starvation.resident_blocks,
                         .unplaced_blocks = starvation.unplaced_blocks};
  ++parts_->starvation.try_emplace({first.tenant, first.kernel}, first).first->second.count;
}

void Analyser::on(const ExitRecord& exit) {
  parts_->latency.on(exit);
  parts_->exits[exit.replica] = exit;
  parts_->backlog.add(MemoryRecord{.replica = exit.replica, .time = exit.time});
}

void Analyser::settle(Instant time) {
  if (time == never || parts_->backlog.size() < parts_->next_batch) return;
  // A stretch that is still to come may be joined to one that ended just before it.
  parts_->analyse_before(time - kernel_gap_bound);
  if (parts_->listeners.settled) parts_->listeners.settled(time);
}

Summary Analyser::summarise(const Origin& origin) {
  Parts& parts = *parts_;
  const Scenario& scenario = parts.scenario;
  parts.analyse_before(never);
  Summary summary{.scenario = scenario.name,
                  .sharing = scenario.sharing,
                  .duration = scenario.duration,
                  .warmup = scenario.warmup,
                  .seed = scenario.seed,
                  .conditions = conditions_of(scenario, origin.source),
                  .origin = origin,
                  .verdict = parts.contention.verdict(),
                  .peak_memory = parts.memory.peak(),
                  .blocked_calls = parts.blocked_calls.groups(),
                  .glimpse = parts.contention.glimpse()};
  parts.add_tenants(summary);
  parts.add_replicas(summary);
  if (origin.source == Source::measured) {
    drop_what_programs_hide(scenario, summary);
  } else if (scenario.gpu) {
    summary.peak_memory.contexts += mps_server_memory(scenario);
    summary.unchecked = why_unchecked(scenario);
  }
  for (const auto& [key, starvation] : parts.starvation) summary.starvation.push_back(starvation);
  for (const std::vector<std::string>& warnings :
       {scenario.warnings, ignored_keys(scenario), origin.warnings, warnings_about(summary)}) {
    summary.warnings.insert(summary.warnings.end(), warnings.begin(), warnings.end());
  }
  return summary;
}

}  // namespace cotenant::analysis
