#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <map>
#include "analysis/verdict/slices.hpp"
#include "base/atomic_file.hpp"
#include "scenario/scenario.hpp"
#include "timeline/name_table.hpp"
#include "timeline/origin.hpp"
#include "timeline/sink.hpp"

namespace cotenant::report {

// Streams the timeline into a Chrome trace, for Perfetto: a process for each replica, with tracks for its
// requests, slices, kernels, copies and blocked calls.
class TraceWriter final : public Sink {
 public:
  // About 300 MB, which Perfetto still opens in a browser.
  static constexpr std::int64_t default_most_events = 2'000'000;

  // The scenario and the names must outlive this.
  TraceWriter(const std::filesystem::path& file, const Scenario& scenario, const NameTable& names,
              std::int64_t most_events = default_most_events);

  [[nodiscard]] Detail detail() const override { return cut_at_ ? Detail::requests : detail_; }
  // Adds tracks for the SMs, with the blocks that each got.
  void show_blocks() { detail_ = Detail::blocks; }

  using Sink::on;
  void on(const RequestRecord& request) override;
  void on(const ExecutionRecord& execution) override;
  void on(const KernelRecord& kernel) override;
  void on(const BlockRecord& block) override;
  void on(const CopyRecord& copy) override;
  void on(const CallRecord& call) override;

  // The warning to give if the trace has been cut.
  [[nodiscard]] std::optional<std::string> cut() const;
  void commit(const Origin& origin);

 private:
  enum class Category { request, slice, kernel, copy, call, block };

  // Events of one track must nest, so those that overlap get tracks of their own.
  struct Track {
    int thread = 0;
    Instant last_end;
  };
  struct Process {
    Replica replica;
    std::map<std::pair<Category, int>, std::vector<Track>> tracks;  // By the category and key of their spans.
  };
  struct Span {
    ReplicaIndex replica = 0;
    Category category = Category::request;
    int key = 0;  // The instance of a request, the stream of a kernel, the SM of a block.
    Instant begin;
    Instant end;
  };

  // The format and its values give the inside of the event's `args`.
  template <typename Format, typename... Values>
  void write_span(const Span& span, std::string_view quoted_name, const Format& format,
                  const Values&... values);
  void write_slice(const ExecutionRecord& slice);
  int thread_for(const Span& span);
  [[nodiscard]] std::string track_name(const Span& span) const;
  const std::string& quoted(NameId name);

  AtomicFile file_;
  const Scenario* scenario_;
  const NameTable* names_;
  std::int64_t most_events_;
  std::int64_t events_ = 0;
  Detail detail_ = Detail::kernels;
  int next_thread_ = 0;
  std::optional<Instant> cut_at_;
  std::vector<Process> processes_;
  analysis::Slices open_slices_;
  std::vector<std::string> quoted_names_;
};

}  // namespace cotenant::report
