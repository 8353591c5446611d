#include "orchestrator/programs/turn_inference.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace cotenant::testing {
namespace {

// As "replica:begin-end" in milliseconds, with a "!" where it was preempted.
std::string turns_of(const std::vector<std::array<int, 3>>& spans,
                     const std::vector<std::array<int, 3>>& exact = {}) {
  StoredTimeline timeline(Detail::execution);
  TurnInference turns(timeline);
  const auto record = [](const std::array<int, 3>& span) {
    return ExecutionRecord{
        .replica = span[0], .begin = run_start + span[1] * 1ms, .end = run_start + span[2] * 1ms};
  };
  for (const auto& span : spans) turns.add_span(record(span));
  for (const auto& span : exact) turns.add_exact(record(span));
  turns.advance(never);
  std::string text;
  for (const ExecutionRecord& piece : timeline.all<ExecutionRecord>()) {
    text += fmt::format("{}:{}-{}{} ", piece.replica, (piece.begin - run_start) / 1ms,
                        (piece.end - run_start) / 1ms, piece.preempted ? "!" : "");
  }
  return text;
}

TEST(TurnInference, CutsOnlyKernelsThatEncloseSomethingOfAnother) {
  EXPECT_EQ(turns_of({{0, 0, 10}, {1, 11, 20}}), "0:0-10 1:11-20 ");
  EXPECT_EQ(turns_of({{0, 0, 10}, {0, 5, 20}}), "0:0-20 ");
  EXPECT_EQ(turns_of({{0, 0, 10}, {1, 4, 5}}), "0:0-4! 1:4-5 0:5-10 ");
  EXPECT_EQ(turns_of({{0, 0, 4}, {1, 2, 5}}), "0:0-2! 1:2-3! 0:3-4 1:4-5 ");
  EXPECT_EQ(turns_of({{0, 0, 10}}, {{1, 2, 8}}), "0:0-2! 0:8-10 ");
}

}  // namespace
}  // namespace cotenant::testing
