#include "report/page/page_timeline.hpp"

#include <nlohmann/json.hpp>

#include "report/page/page.hpp"
#include "results/document.hpp"

namespace cotenant::report {
namespace {

std::int64_t nanoseconds_at(Instant time) {
  return (time - run_start).count();
}

std::int64_t nanoseconds_between(Instant begin, Instant end) {
  return std::max(end - begin, Duration{}).count();
}

Duration stretch_length(const Scenario& scenario) {
  constexpr int stretches_of_a_run = 120;
  return std::max<Duration>(scenario.duration / stretches_of_a_run, 100ms);
}

template <std::size_t Columns>
results::PackedTableEntry packed(PackedTable<Columns>& table) {
  const auto also_kept = results::entries_of(table.take_in_excerpts(), [](Span span) {
    return results::KeptSpanEntry{Duration(span.from), Duration(span.to)};
  });
  return {.rows = table.rows(),
          .cut_at_us = table.cut_at() ? std::optional(*table.cut_at() - run_start) : std::nullopt,
          .also_kept = {results::only_if(!also_kept.empty(), also_kept)},
          .columns = {table.columns().begin(), table.columns().end()},
          .data = table.pack()};
}

}  // namespace

PageTimeline::PageTimeline(const Scenario& scenario, const NameTable& names, bool ask_for_blocks)
    : scenario_(&scenario),
      names_(&names),
      ask_for_blocks_(ask_for_blocks),
      replicas_(replicas_of(scenario)),
      open_slices_(replicas_.size()),
      slow_spans_(scenario.tenants.size(), analysis::slowest_listed) {
  const auto wanted = [this] { return slow_spans_.spans(); };
  slices_.keep_excerpts(most_slices / 4, wanted);
  requests_.keep_excerpts(most_of_others / 2, wanted);
  copies_.keep_excerpts(most_of_others / 4, wanted);
}

Detail PageTimeline::detail() const {
  if (ask_for_blocks_ && !blocks_.cut_at()) return Detail::blocks;
  return kernels_.cut_at() ? Detail::execution : Detail::kernels;
}

void PageTimeline::on(const RequestRecord& request) {
  if (request.due >= run_start + scenario_->warmup)
    slow_spans_.add(replicas_[request.replica].tenant, request);
  requests_.add({nanoseconds_at(request.start), nanoseconds_between(request.start, request.end),
                 request.replica, nanoseconds_between(request.due, request.start), request.batch_size});
  if (request.tokens > 0)
    stretch_at(request.first_token, request.replica).first_tokens.add(request.first_token - request.due, 1);
}

void PageTimeline::on(const TokenRecord& tokens) {
  TokenStretch& stretch = stretch_at(tokens.time, tokens.replica);
  if (tokens.count > 0) stretch.gaps.add(tokens.gap, tokens.count);
  stretch.most_kv_tokens = std::max(stretch.most_kv_tokens, tokens.kv_tokens_in_use);
}

void PageTimeline::Times::add(Duration time, std::int64_t times) {
  count += times;
  sum += time * times;
  longest = std::max(longest, time);
}

PageTimeline::TokenStretch& PageTimeline::stretch_at(Instant time, ReplicaIndex replica) {
  const Duration length = stretch_length(*scenario_);
  return stretches_[{(time - run_start) / length * length, replicas_[replica].tenant}];
}

void PageTimeline::on(const ExecutionRecord& execution) {
  if (const auto slice = open_slices_.add(execution)) add_slice(*slice);
}

void PageTimeline::add_slice(const ExecutionRecord& slice) {
  slices_.add({nanoseconds_at(slice.begin), nanoseconds_between(slice.begin, slice.end), slice.replica,
               nanoseconds_between(slice.ready, slice.begin), static_cast<std::int64_t>(slice.last_kernel),
               slice.preempted ? 1 : 0});
}

void PageTimeline::on(const KernelRecord& kernel) {
  kernels_.add({nanoseconds_at(kernel.begin), nanoseconds_between(kernel.begin, kernel.end), kernel.replica,
                static_cast<std::int64_t>(kernel.name), kernel.blocks});
}

void PageTimeline::on(const BlockRecord& block) {
  blocks_.add({nanoseconds_at(block.begin), nanoseconds_between(block.begin, block.end), block.replica,
               static_cast<std::int64_t>(block.kernel), block.sm});
}

void PageTimeline::on(const CopyRecord& copy) {
  copies_.add({nanoseconds_at(copy.begin), nanoseconds_between(copy.begin, copy.end), copy.replica,
               nanoseconds_between(copy.ready, copy.begin), static_cast<std::int64_t>(copy.direction),
               copy.size.count});
}

void PageTimeline::on(const MemoryRecord& memory) {
  memory_.add({nanoseconds_at(memory.time), memory.replica, memory.context.count, memory.allocated.count});
}

Json PageTimeline::finish(const Json& result) {
  for (const ExecutionRecord& slice : open_slices_.unfinished()) add_slice(slice);
  results::PackedTimelineDocument timeline{.result_crc32 = checksum_of(result)};
  for (const Replica replica : replicas_)
    timeline.replicas.push_back({replica.tenant, replica.number, label_of(*scenario_, replica)});
  for (std::size_t id = 0; id < names_->size(); ++id)
    timeline.kernel_names.push_back(names_->name_of(static_cast<NameId>(id)));
  timeline.tables = {packed(slices_), packed(requests_), packed(kernels_),
                     packed(blocks_), packed(copies_),   packed(memory_)};
  // A chart would otherwise draw its line across the time in which a server was idle.
  const Duration length = stretch_length(*scenario_);
  const Duration last = stretches_.empty() ? Duration{} : stretches_.rbegin()->first.first;
  for (const auto& [key, stretch] : std::map(stretches_)) {
    for (const Duration beside : {key.first - length, key.first + length}) {
      if (beside >= 0s && beside <= last) stretches_.try_emplace({beside, key.second});
    }
  }
  PackedTable<7> tokens(
      {"begin", "tenant", "mean_ttft", "longest_ttft", "mean_itl", "longest_itl", "kv_tokens"},
      most_of_others);
  for (const auto& [key, stretch] : stretches_) {
    tokens.add({key.first.count(), key.second, stretch.first_tokens.mean().count(),
                stretch.first_tokens.longest.count(), stretch.gaps.mean().count(),
                stretch.gaps.longest.count(), stretch.most_kv_tokens});
  }
  if (tokens.rows() > 0) timeline.tables.tokens = {packed(tokens)};
  return results::json_of(std::move(timeline));
}

}  // namespace cotenant::report
