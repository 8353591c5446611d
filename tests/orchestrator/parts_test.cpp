#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <boost/random/uniform_int_distribution.hpp>
#include <cmath>

#include "base/random.hpp"
#include "orchestrator/card/device_choice.hpp"
#include "orchestrator/card/mig_assignment.hpp"
#include "orchestrator/card/visible_devices.hpp"
#include "orchestrator/clock_map.hpp"
#include "orchestrator/inbox.hpp"
#include "shm/segment.hpp"
#include "tests/support/scratch.hpp"
#include "worker/errors.hpp"
#include "worker/grid_records.hpp"
#include "worker/outbox.hpp"
#include "worker/stream_order.hpp"

// The parts of the harness that need no GPU, one by one.
namespace cotenant {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

DeviceTime device_at(Duration time) {
  return DeviceTime(480'000h + time);
}

TEST(Outbox, CountsWhatAFullRingCannotTake) {
  const shm::Segment segment(1, {1});
  worker::Outbox outbox(segment.ring(0), 100);
  constexpr int posted = 70'000;
  for (int record = 0; record < posted; ++record) {
    outbox.take(RequestRecord{});
    outbox.flush();
  }
  outbox.post_exit({});

  StoredTimeline timeline(Detail::requests);
  Inbox inbox(segment, {0}, 0s, timeline);
  while (!inbox.tally(0).exit) {
    outbox.flush();
    ASSERT_TRUE(inbox.read(0));
    inbox.deliver();
  }
  EXPECT_GT(inbox.tally(0).exit->lost_records, 0);
  EXPECT_EQ(std::ssize(timeline.records()) + inbox.tally(0).exit->lost_records, posted);
}

TEST(Inbox, DoesNotTrustAWorker) {
  const shm::Segment segment(2, {1, 1});
  StoredTimeline timeline(Detail::requests);
  Inbox inbox(segment, {0, 1}, 0s, timeline);
  ASSERT_TRUE(segment.ring(0).push(Record{RequestRecord{.replica = 1}}));
  segment.worker(1).ring.written = std::uint64_t{1} << 40;
  EXPECT_FALSE(inbox.read(0));
  EXPECT_FALSE(inbox.read(1));
  inbox.deliver();
  EXPECT_TRUE(timeline.records().empty());
}

struct ClockCase {
  const char* name;
  Duration period;       // Between kernels.
  Duration launch_wait;  // At most, for other tenants.
  Duration wake;         // At least, until the host knows of an end.
  Duration tolerance;
};

TEST(ClockMap, FollowsADriftingClockForAnHour) {
  using Kind = shm::ClockBound::Kind;
  for (const ClockCase& run : {ClockCase{"spinning beside busy tenants", 100ms, 5ms, 4us, 8us},
                               ClockCase{"sleeping alone", 100ms, 0us, 180us, 8us},
                               ClockCase{"sleeping beside busy tenants", 100ms, 5ms, 180us, 60us},
                               ClockCase{"a kernel every ten seconds", 10s, 0us, 4us, 8us}}) {
    for (const double drift : {-23e-6, 23e-6}) {
      SCOPED_TRACE(::testing::Message() << run.name << ", drift " << drift);
      // The drift itself changes by a few parts in a million, as with temperature.
      const auto truth = [&](Duration time) {
        return HostTime(1h + time + scaled(time, drift) + scaled(1ms, std::sin(ratio(time, 300s))));
      };
      Random random = random_for(1, "clock");
      const auto up_to = [&](Duration most) {
        return Duration(boost::random::uniform_int_distribution<std::int64_t>(0, most.count())(random));
      };
      ClockMap map;
      map.add({Kind::host_first, truth(0s) - 6us, device_at(0s)});
      map.add({Kind::watched, truth(0s) + 4us, device_at(0s)});
      map.refit();

      Duration worst{};
      HostTime last = map.host_time_of(device_at(0s));
      int changed = 0;
      for (Duration time = run.period; time < 1h; time += run.period) {
        map.add({Kind::host_first, truth(time) - 6us - up_to(2us) - up_to(run.launch_wait), device_at(time)});
        map.add({run.wake < 10us ? Kind::watched : Kind::device_first, truth(time) + run.wake + up_to(2us),
                 device_at(time)});
        map.refit();
        changed += std::chrono::abs(map.host_time_of(device_at(time - run.period)) - last) > 1ns;
        last = map.host_time_of(device_at(time));
        worst = std::max(worst, std::chrono::abs(last - truth(time)));
        map.forget_before(last - 1ms);
      }
      EXPECT_LT(worst.count(), run.tolerance.count());
      EXPECT_EQ(changed, 0);
    }
  }
}

TEST(GridRecords, GapsCutAKernelIntoStretches) {
  const std::vector<shm::DeviceRecord> stretches =
      worker::executions_of({.allowed = device_at(0us),
                             .begin = device_at(10us),
                             .end = device_at(900us),
                             .gaps = {{device_at(600us), device_at(700us), false},
                                      {device_at(130us), device_at(400us), false},
                                      {device_at(100us), device_at(402us), true}}});
  ASSERT_EQ(stretches.size(), 3);
  EXPECT_EQ(stretches[0].end, device_at(100us));
  EXPECT_EQ(stretches[1].allowed, device_at(100us));
  EXPECT_EQ(stretches[1].begin, device_at(400us));
  EXPECT_EQ(stretches[2].end, device_at(900us));
  EXPECT_TRUE(std::get<ExecutionRecord>(stretches[0].record).preempted);
  EXPECT_FALSE(std::get<ExecutionRecord>(stretches[1].record).preempted);
  EXPECT_FALSE(std::get<ExecutionRecord>(stretches[2].record).preempted);
}

TEST(GridRecords, OnlyAClearExcessIsCrowding) {
  const auto crowded_out = [](Duration ran) {
    const auto stretches = worker::executions_of(
        {.begin = device_at(0us), .end = device_at(ran), .uncrowded = 100us, .tolerance = 6us});
    return std::get<ExecutionRecord>(stretches.at(0).record).crowded_out;
  };
  EXPECT_EQ(crowded_out(105us), 0us);
  EXPECT_EQ(crowded_out(180us), 80us);
}

TEST(StreamOrder, FollowsTheNullStreamAndEvents) {
  const auto ended = [](Duration time) {
    return std::make_shared<std::optional<DeviceTime>>(device_at(time));
  };
  worker::StreamOrder order({true, true, false});
  order.append(1, {ended(10us)});
  order.append(2, {ended(30us)});
  EXPECT_EQ(worker::last_of(order.before(0)), device_at(10us));

  const auto running = std::make_shared<std::optional<DeviceTime>>();
  order.append(0, {running});
  EXPECT_EQ(worker::last_of(order.before(1)), std::nullopt);
  EXPECT_EQ(worker::last_of(order.before(2)), device_at(30us));

  order.record(0, 0);
  order.wait(0, 2);
  *running = device_at(50us);
  EXPECT_EQ(worker::last_of(order.before(2)), device_at(50us));
}

TEST(DeviceChoice, SeesAGpuWithoutADriver) {
  const testing::Scratch root;
  const auto add_pci_device = [&](const std::string& address, const char* vendor, const char* kind) {
    std::filesystem::create_directories(root.path("sys/bus/pci/devices/" + address));
    root.write("sys/bus/pci/devices/" + address + "/vendor", vendor);
    root.write("sys/bus/pci/devices/" + address + "/class", kind);
  };
  add_pci_device("other-display", "0x8086\n", "0x030000\n");
  add_pci_device("nvidia-bridge", "0x10de\n", "0x068000\n");
  EXPECT_FALSE(has_nvidia_device(root.path()));
  add_pci_device("nvidia-gpu", "0x10de\n", "0x030200\n");
  EXPECT_TRUE(has_nvidia_device(root.path()));
}

TEST(Mig, ReplicasGetInstancesThatExist) {
  const std::vector<CardState> cards{
      {.uuid = "GPU-a", .name = "A"},
      {.uuid = "GPU-b",
       .name = "B",
       .mig = {{"MIG-1", "1g.10gb"}, {"MIG-2", "3g.40gb"}, {"MIG-3", "1g.10gb"}}}};
  const Scenario scenario{
      .tenants = {{.name = "own", .replicas = 2, .mig_profile = "1g.10gb"},
                  {.name = "one", .replicas = 2, .mig_profile = "3g.40gb", .mig_instance = "big"},
                  {.name = "two", .mig_profile = "3g.40gb", .mig_instance = "big"}}};
  const auto assign = [&](const GpuChoice& choice, const char* visible) {
    return assign_mig_instances(scenario, mig_card(cards, choice, visible));
  };
  EXPECT_THAT(assign({.ordinal = 1}, nullptr), ElementsAre("MIG-1", "MIG-3", "MIG-2", "MIG-2", "MIG-2"));
  EXPECT_EQ(assign({}, "1,0"), assign({.uuid = "GPU-b"}, nullptr));
  EXPECT_EQ(assign({}, "MIG-3,MIG-2,MIG-1").front(), "MIG-3");
  EXPECT_THAT([&] { assign({}, nullptr); }, ThrowsMessage<UnsupportedError>(HasSubstr("the A has none")));
  EXPECT_THAT([&] { assign({}, "MIG-1,MIG-2"); },
              ThrowsMessage<UnsupportedError>(HasSubstr("left for own[1]")));
  EXPECT_THROW(assign({}, ""), UnsupportedError);
}

TEST(VisibleDevices, AreReadAsCudaReadsThem) {
  const std::vector<CardState> cards{
      {.uuid = "GPU-a1"},
      {.uuid = "GPU-a2"},
      {.uuid = "GPU-b", .mig = {{"MIG-10", "1g.10gb"}, {"MIG-20", "1g.10gb"}}}};
  const auto shown = [&](const char* visible) {
    std::string text;
    for (const CardState& card : visible_cards(cards, visible)) {
      text += card.uuid + " ";
      for (const MigInstance& instance : card.mig) text += instance.uuid + " ";
    }
    return text;
  };
  EXPECT_EQ(shown(nullptr), "GPU-a1 GPU-a2 GPU-b MIG-10 MIG-20 ");
  EXPECT_EQ(shown(""), "");
  EXPECT_EQ(shown("1,0"), "GPU-a2 GPU-a1 ");
  EXPECT_EQ(shown("0,-1,1"), "GPU-a1 ");
  EXPECT_EQ(shown("GPU-a2,7,0"), "GPU-a2 ");
  EXPECT_EQ(shown("GPU-a"), "");
  EXPECT_EQ(shown("MIG-2,MIG-20,MIG-2"), "GPU-b MIG-20 ");
}

TEST(VisibleDevices, AProgramIsKeptToTheChosenCardOrInstance) {
  const auto gpu = [](int ordinal, const char* name) {
    GpuFacts facts{.ordinal = ordinal};
    facts.name.assign(name);
    facts.uuid.assign("GPU-a");
    return facts;
  };
  EXPECT_EQ(only_visible(gpu(1, "NVIDIA H100"), "3,2"), "GPU-a");
  EXPECT_EQ(only_visible(gpu(1, "NVIDIA H100 MIG 1g.10gb"), "MIG-1,MIG-2"), "MIG-2");
  EXPECT_EQ(only_visible(gpu(0, "NVIDIA H100 MIG 1g.10gb"), nullptr), "0");
}

}  // namespace
}  // namespace cotenant
