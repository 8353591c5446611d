#include "serving/server.hpp"

#include <gmock/gmock.h>

namespace cotenant::testing {
namespace {

// Each request takes three passes, and joins the running batch as soon as it is due.
class Continuous final : public serving::Policy {
 public:
  Instant fill(serving::Batch& batch, serving::RequestSource& source, Instant now) override {
    while (source.next_due(now) <= now) batch.emplace_back(source.take()).size = 3;
    return source.next_due(now);
  }
  [[nodiscard]] const serving::Batch& held_back() const override { return none_; }

 private:
  serving::Batch none_;
};

TEST(Server, APolicyCanKeepRequestsOverSeveralPasses) {
  const Scenario scenario{.duration = 3ms, .tenants = {{.arrivals = Periodic{2ms}}}};
  const serving::LoadBoards boards(scenario);
  StoredTimeline timeline(Detail::requests);
  serving::Server server(scenario, 0, {}, boards, timeline, std::make_unique<Continuous>());

  std::vector<std::vector<std::int64_t>> passes;
  for (Instant now = run_start; now < run_start + 5ms; now += 1ms) {
    server.begin_pass(0, now);
    passes.emplace_back();
    for (const serving::Request& request : server.batch(0)) passes.back().push_back(request.id);
    EXPECT_EQ(server.owed(now, true), now < run_start + 3ms ? 2 : 1);
    server.end_pass(0, now + 1ms);
  }
  EXPECT_EQ(passes, (std::vector<std::vector<std::int64_t>>{{0}, {0}, {0, 1}, {1}, {1}}));
  const std::vector<RequestRecord> done = timeline.all<RequestRecord>();
  ASSERT_EQ(done.size(), 2);
  EXPECT_EQ(done[1].start, run_start + 2ms);
  EXPECT_EQ(done[1].end, run_start + 5ms);
  EXPECT_EQ(server.begin_pass(0, run_start + 5ms), never);
}

}  // namespace
}  // namespace cotenant::testing
