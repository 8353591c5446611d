#include <fmt/core.h>
#include <gmock/gmock.h>

#include "importers/import_files.hpp"
#include "scenario/read_scenario.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace cotenant::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

struct LoggedTenant {
  std::string first_row;
  std::string last_row;
  std::string keys;
  std::string file;  // Empty: one of its own.
};

std::vector<Replay> replays_of(const std::vector<LoggedTenant>& tenants) {
  const Scratch scratch;
  std::string text = "version: 1\ntenants:\n";
  for (int index = 0; const LoggedTenant& tenant : tenants) {
    ++index;
    const std::string log =
        scratch.write(tenant.file.empty() ? fmt::format("{}.csv", index) : tenant.file,
                      fmt::format("timestamp\n{}\n{}\n", tenant.first_row, tenant.last_row));
    text += fmt::format("  - {{name: t{}, request: [cpu: 1ms], arrivals: {{trace: {}, {}}}}}\n", index, log,
                        tenant.keys);
  }
  Scenario scenario = read_scenario(scratch.write("scenario.yaml", text));
  importers::import_files(scenario);
  std::vector<Replay> replays;
  replays.reserve(scenario.tenants.size());
  for (const Tenant& tenant : scenario.tenants) replays.push_back(std::get<Replay>(tenant.arrivals));
  return replays;
}

std::vector<Duration> first_arrivals(const std::vector<LoggedTenant>& tenants) {
  std::vector<Duration> firsts;
  for (const Replay& replay : replays_of(tenants)) firsts.push_back(replay.offsets->front());
  return firsts;
}

LoggedTenant monday(const std::string& keys = "") {
  return {"2024-03-04T09:00:00.001Z", "2024-03-04T17:00:00.001Z", keys};
}

LoggedTenant next_month(const std::string& keys = "") {
  return {"2024-04-10T10:00:00.001Z", "2024-04-10T16:00:00.001Z", keys};
}

void expect_refused(const std::vector<LoggedTenant>& tenants, const std::string& words) {
  EXPECT_THAT([&] { replays_of(tenants); }, ThrowsMessage<InputError>(HasSubstr(words)));
}

TEST(LogClock, DatedLogsCountFromOneOriginAndRelativeOnesFromTheirOwn) {
  const std::vector<Replay> replays =
      replays_of({{"2024-03-04T11:00:00.001+01:00", "2024-03-04T12:00:00.001+01:00"},
                  monday(),
                  {"1709550000001", "1709553600001"},
                  {"5.001", "7.001"}});
  EXPECT_THAT(*replays[0].offsets, ElementsAre(1h, 2h));
  EXPECT_THAT(*replays[1].offsets, ElementsAre(0h, 8h));
  EXPECT_THAT(*replays[2].offsets, ElementsAre(2h, 3h));
  EXPECT_THAT(*replays[3].offsets, ElementsAre(5001ms, 7001ms));
  for (const Replay& replay : replays) {
    EXPECT_EQ(replay.dated, &replay != &replays.back());
  }
}

TEST(LogClock, ALogStandsForOneMoreGapSoThatItRepeatsAtItsOwnRate) {
  EXPECT_EQ(replays_of({{"0.5", "2.5"}})[0].length, 4s);
  EXPECT_EQ(replays_of({{"0.5", "2.5", "from: 2s, to: 3s, speed_up: 2"}})[0].length, 500ms);
  EXPECT_EQ(replays_of({monday()})[0].length, 16h);
  const std::vector<Replay> beside_a_busier =
      replays_of({monday(), {"2024-03-04T10:00:00.001Z", "2024-03-04T10:00:01.001Z"}});
  EXPECT_EQ(beside_a_busier[0].length, 8h + 1s);
  EXPECT_EQ(beside_a_busier[1].length, 1h + 2s);
}

TEST(LogClock, AWindowIsOnTheLogsOwnTimeAndKeepsItsPlaceOnTheClock) {
  const std::vector<Replay> replays =
      replays_of({monday("from: 2h, speed_up: 2"),
                  {"2024-03-04T10:00:00.001Z", "2024-03-04T16:00:00.001Z", "from: 3h, speed_up: 2"}});
  EXPECT_THAT(*replays[0].offsets, ElementsAre(3h));
  EXPECT_THAT(*replays[1].offsets, ElementsAre(150min));
}

TEST(LogClock, LogsOfDifferentTimesMustSayHowTheyLineUp) {
  expect_refused({monday(), next_month()}, "`clock: time-of-day`");
  expect_refused({monday(), {"2024-03-04T16:59:57.001Z", "2024-03-04T23:00:00.001Z"}},
                 "`clock: time-of-day`");
  expect_refused({monday(), {"2024-04-10T20:00:00.001Z", "2024-04-10T21:00:00.001Z", "clock: time-of-day"}},
                 "`clock: own`");
  EXPECT_THAT(first_arrivals({monday(), next_month("clock: time-of-day")}), ElementsAre(0h, 1h));
  EXPECT_THAT(first_arrivals({monday("clock: time-of-day"), next_month()}), ElementsAre(0h, 1h));
  EXPECT_THAT(first_arrivals({next_month("clock: time-of-day"), monday("clock: time-of-day")}),
              ElementsAre(1h, 0h));
  EXPECT_THAT(first_arrivals({monday(), next_month("clock: own")}), ElementsAre(0h, 0h));
  EXPECT_THAT(first_arrivals({monday(), next_month("clock: date")}), ElementsAre(0h, 37 * 24h + 1h));
}

TEST(LogClock, ADayIsMovedToTheSameWeekdayOfALongerLog) {
  const LoggedTenant week{"2024-03-04T00:00:00.001Z", "2024-03-10T23:59:59.001Z"};
  EXPECT_THAT(first_arrivals({week, next_month("clock: time-of-day")}), ElementsAre(0h, 2 * 24h + 10h));
}

TEST(LogClock, NamedStretchesOfDifferentTimesStartTogether) {
  EXPECT_THAT(first_arrivals({monday("to: 1min"), next_month("to: 1min")}), ElementsAre(0h, 0h));
}

TEST(LogClock, StretchesOfOneLogStartTogether) {
  LoggedTenant whole = monday();
  LoggedTenant later = monday("from: 1h");
  whole.file = later.file = "same.csv";
  EXPECT_THAT(first_arrivals({whole, later}), ElementsAre(0h, 7h));
}

TEST(LogClock, AnUnknownZoneOrAnotherSpeedIsRefused) {
  const auto local = [](const std::string& keys) {
    return LoggedTenant{"2024-03-04 11:00:00.001", "2024-03-04 15:00:00.001", keys};
  };
  expect_refused({monday(), local("")}, "`time_zone`");
  expect_refused({monday(), local("time_zone: Europe/Paris")}, "an offset such as +01:00");
  EXPECT_THAT(first_arrivals({monday(), local("time_zone: +01:00")}), ElementsAre(0h, 1h));
  EXPECT_THAT(first_arrivals({{"2024-03-04T09:00:00.001Z", "2024-03-04T09:05:00.001Z"},
                              {"2024-03-04 09:01:00.001", "2024-03-04 09:05:00.001"}}),
              ElementsAre(0min, 1min));
  expect_refused({monday(), monday("speed_up: 2")}, "`clock: own`");
}

TEST(LogClock, ServicesWhosePeaksCoincideGetAGpuEach) {
  const Outcome outcome =
      run_cotenant({"plan", "tests/fixtures/faults/answers/two-logs.fleet.yaml", "--json"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(outcome.json()["gpus"], 2);
}

}  // namespace
}  // namespace cotenant::testing
