#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

#include "sim/device/occupancy.hpp"
#include "tests/sim/simulation.hpp"

namespace cotenant::testing {
namespace {

constexpr std::uint64_t seeds = 300;

std::int64_t ns(Instant time) {
  return time.time_since_epoch().count();
}

// The records up to Detail::execution, in an order that does not depend on when they were sent.
std::vector<std::string> outline(const Simulation& simulation, bool with_kernels = false) {
  std::vector<std::string> lines;
  for (const auto& r : simulation.timeline.all<RequestRecord>()) {
    lines.push_back(fmt::format("{:12} request {} {} {}", ns(r.end), r.replica, ns(r.due), ns(r.start)));
  }
  for (const auto& r : simulation.timeline.all<ExecutionRecord>()) {
    lines.push_back(fmt::format("{:12} ran {} {} {} {} {} {}", ns(r.end), r.replica, ns(r.ready), ns(r.begin),
                                r.crowded_out.count(), simulation.names.name_of(r.last_kernel), r.preempted));
  }
  for (const auto& r : simulation.timeline.all<ExitRecord>()) {
    lines.push_back(
        fmt::format("{:12} exit {} {} {}", ns(r.time), r.replica, r.unfinished, r.cpu_time.count()));
  }
  for (const auto& r : with_kernels ? simulation.timeline.all<KernelRecord>() : std::vector<KernelRecord>{}) {
    lines.push_back(fmt::format("{:12} kernel {} {} {}", ns(r.end), r.replica, ns(r.launched), ns(r.begin)));
  }
  std::ranges::sort(lines);
  return lines;
}

void expect_same(const std::vector<std::string>& left, const std::vector<std::string>& right) {
  const auto [one, other] = std::ranges::mismatch(left, right);
  EXPECT_EQ(one == left.end() ? "nothing" : *one, other == right.end() ? "nothing" : *other);
}

std::map<std::string, const Kernel*> kernels_by_name(const Scenario& scenario) {
  std::map<std::string, const Kernel*> kernels;
  for (const Tenant& tenant : scenario.tenants) {
    for (const Step& step : tenant.work.front().workload->requests.front()) {
      if (const auto* launches = std::get_if<Launches>(&step)) {
        for (const Kernel& kernel : launches->kernels) kernels[kernel.name] = &kernel;
      }
    }
  }
  return kernels;
}

bool shares_sms(const Scenario& scenario) {
  return scenario.mode().shares_sms;
}

template <typename Check>
void for_each_scenario(Check check) {
  for (std::uint64_t seed = 1; seed <= seeds && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    check(random_scenario(seed));
  }
}

template <typename Check>
void for_each_scenario_and_its_traces(Check check) {
  for_each_scenario(check);
  for_each_scenario([&](const Scenario& scenario) { check(as_traces(scenario)); });
}

TEST(SimulatorProperties, SkippingAheadChangesNothing) {
  for_each_scenario_and_its_traces([](const Scenario& scenario) {
    const Simulation stepped(scenario, Detail::kernels, {.skip_ahead = false});
    expect_same(outline(Simulation(scenario, Detail::execution)), outline(stepped));
    expect_same(outline(Simulation(scenario, Detail::kernels), true), outline(stepped, true));
  });
}

TEST(SimulatorProperties, TheDetailAskedForChangesNothing) {
  for_each_scenario_and_its_traces([](const Scenario& scenario) {
    const Simulation coarse(scenario, Detail::execution);
    expect_same(outline(coarse), outline(Simulation(scenario, Detail::blocks)));
    EXPECT_EQ(coarse.latencies(0), Simulation(scenario, Detail::requests).latencies(0));
  });
}

TEST(SimulatorProperties, WorkIsConserved) {
  for_each_scenario([](const Scenario& scenario) {
    const Simulation simulation(scenario, Detail::blocks);
    const auto kernels = kernels_by_name(scenario);
    const auto stretches = simulation.timeline.all<ExecutionRecord>();
    std::map<std::string, std::int64_t> blocks_run;
    for (const BlockRecord& block : simulation.timeline.all<BlockRecord>()) {
      const std::string& name = simulation.names.name_of(block.kernel);
      if (++blocks_run[name] > 20) continue;
      // The time for which its context was switched out, read from the stretches that ended in a preemption.
      std::map<Instant, Instant> absences;
      for (const ExecutionRecord& stretch : stretches) {
        if (stretch.replica != block.replica || stretch.ready <= block.begin || stretch.ready >= block.end)
          continue;
        const auto cut_then = [&](const ExecutionRecord& other) {
          return other.preempted && other.replica == block.replica && other.end == stretch.ready;
        };
        if (std::ranges::any_of(stretches, cut_then)) absences.try_emplace(stretch.ready, stretch.begin);
        if (absences.contains(stretch.ready))
          absences[stretch.ready] = std::min(absences[stretch.ready], stretch.begin);
      }
      Duration computed = block.end - block.begin;
      for (const auto& [from, to] : absences) computed -= to - from + scenario.gpu->slicing.preempt_loss;
      ASSERT_EQ(computed.count(), kernels.at(name)->time.count());
    }

    const std::vector<Replica> replicas = replicas_of(scenario);
    std::map<std::string, std::int64_t> blocks_asked;
    for (const RequestRecord& request : simulation.timeline.all<RequestRecord>()) {
      const Scenario own{.tenants = {scenario.tenants[replicas[request.replica].tenant]}};
      for (const auto& [name, kernel] : kernels_by_name(own)) {
        blocks_asked[name] += std::int64_t{kernel->blocks} * kernel->repeat;
      }
    }
    EXPECT_EQ(blocks_run, blocks_asked);
    for (const ExitRecord& exit : simulation.timeline.all<ExitRecord>()) EXPECT_EQ(exit.unfinished, 0);
  });
}

TEST(SimulatorProperties, NoSmIsOverCommitted) {
  for_each_scenario([](const Scenario& scenario) {
    const Simulation simulation(scenario, Detail::blocks);
    const auto kernels = kernels_by_name(scenario);
    // By context and SM, what changes at each instant.
    std::map<std::pair<int, int>, std::map<Instant, sim::Resources>> changes;
    for (const BlockRecord& block : simulation.timeline.all<BlockRecord>()) {
      ASSERT_LT(block.sm, scenario.gpu->sm_count);
      const BlockShape& shape = kernels.at(simulation.names.name_of(block.kernel))->shape;
      const sim::Resources asked{1, (shape.threads + 31) / 32, shape.threads * shape.registers,
                                 static_cast<int>(shape.shared_memory.count)};
      auto& sm = changes[{shares_sms(scenario) ? 0 : block.replica, block.sm}];
      sm[block.begin].add(asked, -1);
      sm[block.end].add(asked, +1);
    }
    for (const auto& [place, sm] : changes) {
      sim::Resources free = sim::capacity_of(scenario.gpu->sm);
      for (const auto& [time, change] : sm) {
        free.add(change, 1);
        ASSERT_GE(std::min({free.slots, free.warps, free.registers, free.shared_bytes}), 0);
      }
    }
  });
}

TEST(SimulatorProperties, TimeSlicedContextsNeverOverlap) {
  for_each_scenario_and_its_traces([](const Scenario& scenario) {
    if (shares_sms(scenario)) return;
    auto stretches = Simulation(scenario, Detail::execution).timeline.all<ExecutionRecord>();
    std::ranges::sort(stretches, {}, &ExecutionRecord::begin);
    ExecutionRecord last{.replica = -1, .end = run_start - 1h};
    for (const ExecutionRecord& stretch : stretches) {
      if (stretch.replica != last.replica) {
        ASSERT_GE(stretch.begin, last.end + scenario.gpu->slicing.idle_switch);
      }
      ASSERT_FALSE(stretch.preempted && scenario.sharing == Sharing::kernel_exclusive);
      if (stretch.end > last.end) last = stretch;
    }
  });
}

TEST(SimulatorProperties, StreamsKeepTheirOrder) {
  for_each_scenario_and_its_traces([](const Scenario& scenario) {
    auto kernels = Simulation(scenario).timeline.all<KernelRecord>();
    std::ranges::sort(kernels, {}, &KernelRecord::launched);
    std::map<std::tuple<int, int, int>, Instant> last_end;
    for (const KernelRecord& kernel : kernels) {
      Instant& end = last_end[{kernel.replica, kernel.instance, kernel.stream}];
      ASSERT_GE(kernel.begin, std::max(end, kernel.launched));
      end = kernel.end;
    }
  });
}

TEST(SimulatorProperties, NoRecordReachesBackBeforeWhatWasSettled) {
  struct Watch : Sink {
    [[nodiscard]] Detail detail() const override { return Detail::execution; }
    using Sink::on;
    void on(const RequestRecord& request) override { EXPECT_GE(request.start, settled); }
    void on(const ExecutionRecord& stretch) override { EXPECT_GE(stretch.ready, settled); }
    void settle(Instant time) override { settled = time; }
    Instant settled;
  };
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    Scenario scenario = random_scenario(seed);
    scenario.duration = 500ms;
    scenario.drain = 100ms;
    NameTable names;
    Watch watch;
    sim::simulate(scenario, names, watch);
    EXPECT_EQ(watch.settled, never);
  }
}

TEST(SimulatorProperties, ALonePoissonTenantMatchesTheMD1Mean) {
  struct Mean : Sink {
    using Sink::on;
    void on(const RequestRecord& request) override {
      sum += request.end - request.due;
      ++count;
    }
    Duration sum{};
    std::int64_t count = 0;
  };
  // With the 10 µs of launching and waking, a request takes 1 ms.
  Scenario scenario =
      Simulation("tenants: [{name: a, arrivals: {every: 1s}, request: [kernel: {block_time: 990us}]}]")
          .scenario;
  scenario.duration = 1h;
  for (const double load : {0.2, 0.5, 0.8}) {
    scenario.tenants.front().arrivals = Poisson{load * 1000};
    NameTable names;
    Mean mean;
    sim::simulate(scenario, names, mean);
    const double expected = 1 + load / (2 * (1 - load));
    EXPECT_NEAR(ratio(mean.sum / mean.count, 1ms), expected, 0.02 * expected) << load;
  }
}

}  // namespace
}  // namespace cotenant::testing
