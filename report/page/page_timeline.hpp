#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/verdict/slices.hpp"
#include "report/page/packed_table.hpp"
#include "report/page/slow_spans.hpp"
#include "results/json.hpp"
#include "scenario/scenario.hpp"
#include "timeline/name_table.hpp"
#include "timeline/sink.hpp"

namespace cotenant::report {

// Keeps what report.html draws of a run: each kind of record from the start, up to its limit, and
// later what lies around the slowest requests.
// docs/report.md gives the format, and script/unpack.js reads it.
class PageTimeline final : public Sink {
 public:
  static constexpr std::size_t most_slices = 1'200'000;
  static constexpr std::size_t most_of_others = 200'000;

  // The scenario and the names must outlive this. Blocks that come without being asked for are kept too.
  PageTimeline(const Scenario& scenario, const NameTable& names, bool ask_for_blocks);
  // Its tables refer to it.
  PageTimeline(const PageTimeline&) = delete;
  PageTimeline& operator=(const PageTimeline&) = delete;

  [[nodiscard]] Detail detail() const override;

  using Sink::on;
  void on(const RequestRecord& request) override;
  void on(const ExecutionRecord& execution) override;
  void on(const KernelRecord& kernel) override;
  void on(const BlockRecord& block) override;
  void on(const CopyRecord& copy) override;
  void on(const MemoryRecord& memory) override;
  void on(const TokenRecord& tokens) override;

  // Call once, after the last record.
  [[nodiscard]] Json finish(const Json& result);

 private:
  struct Times {
    std::int64_t count = 0;
    Duration sum{};
    Duration longest{};

    void add(Duration time, std::int64_t times);
    [[nodiscard]] Duration mean() const { return count > 0 ? sum / count : Duration{}; }
  };
  // What the replicas of an LLM server did in one stretch of the run.
  struct TokenStretch {
    Times first_tokens;
    Times gaps;
    std::int64_t most_kv_tokens = 0;
  };

  void add_slice(const ExecutionRecord& slice);
  TokenStretch& stretch_at(Instant time, ReplicaIndex replica);

  const Scenario* scenario_;
  const NameTable* names_;
  bool ask_for_blocks_;
  std::vector<Replica> replicas_;
  analysis::Slices open_slices_;
  SlowSpans slow_spans_;
  // By their start, and the tenant.
  std::map<std::pair<Duration, int>, TokenStretch> stretches_;
  PackedTable<6> slices_{{"begin", "length", "replica", "waited", "kernel", "preempted"}, most_slices};
  PackedTable<5> requests_{{"begin", "length", "replica", "waited", "batch_size"}, most_of_others};
  PackedTable<5> kernels_{{"begin", "length", "replica", "kernel", "blocks"}, most_of_others};
  PackedTable<5> blocks_{{"begin", "length", "replica", "kernel", "sm"}, most_of_others};
  PackedTable<6> copies_{{"begin", "length", "replica", "waited", "direction", "bytes"}, most_of_others / 4};
  PackedTable<4> memory_{{"begin", "replica", "context", "allocated"}, most_of_others / 4};
};

}  // namespace cotenant::report
