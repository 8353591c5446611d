#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/overloaded.hpp"
#include "timeline/sink.hpp"

namespace cotenant::testing {

// Counts the records that break the contract of timeline/records.hpp and timeline/sink.hpp.
class TimelineRules final : public RecordSink {
 public:
  void take(const Record& record) override {
    const auto times = std::visit(
        Overloaded{
            [](const RequestRecord& request) { return std::vector{request.start, request.end}; },
            [](const ExecutionRecord& ran) { return std::vector{ran.ready, ran.begin, ran.end}; },
            [](const KernelRecord& kernel) { return std::vector{kernel.launched, kernel.begin, kernel.end}; },
            [](const CopyRecord& copy) { return std::vector{copy.ready, copy.begin, copy.end}; },
            [](const BlockRecord& block) { return std::vector{block.begin, block.end}; },
            [](const CallRecord& call) { return std::vector{call.begin, call.end}; },
            [](const auto& moment) { return std::vector{moment.time}; },
        },
        record);
    const ReplicaIndex replica = std::visit([](const auto& kind) { return kind.replica; }, record);
    out_of_order_ += !std::ranges::is_sorted(times);
    unsettling_ += times.front() < settled_;
    after_exit_ += exited_.contains(replica);
    if (std::holds_alternative<ExitRecord>(record)) exited_.insert(replica);
  }
  void settle(Instant time) override { settled_ = time; }

  void expect_kept() const {
    EXPECT_EQ(out_of_order_, 0);
    EXPECT_EQ(unsettling_, 0);
    EXPECT_EQ(after_exit_, 0);
  }

 private:
  int out_of_order_ = 0;
  int unsettling_ = 0;
  int after_exit_ = 0;
  Instant settled_ = run_start;
  std::set<ReplicaIndex> exited_;
};

}  // namespace cotenant::testing
