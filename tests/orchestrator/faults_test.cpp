#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/random/uniform_int_distribution.hpp>
#include <csignal>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/random.hpp"
#include "tests/orchestrator/held_run.hpp"
#include "tests/support/processes.hpp"

// Every fault, to a worker and to the orchestrator, in every stage of a run on the virtual device.
namespace cotenant::testing {
namespace {

enum class Stage { before_barrier, mid_record, shutdown };
enum class Fault { killed, terminated, stopped_briefly, hung };

// The line of the log with which each stage begins.
constexpr std::array stage_lines{"forking the workers", "the workers are ready", "the replicas have ended"};
constexpr std::array fault_signals{SIGKILL, SIGTERM, SIGSTOP, SIGSTOP};
constexpr int requests_each = 100;
// Longer than the run's timeouts.
constexpr Duration hang = 2300ms;

struct Trial {
  explicit Trial(int round)
      : stage(Stage{round % 3}),
        fault(Fault{round / 3 % 4}),
        hits_orchestrator(round / 12 % 2 == 1),
        random(random_for(1, "faults", round)) {}

  std::int64_t draw(std::int64_t count) {
    return boost::random::uniform_int_distribution<std::int64_t>(0, count - 1)(random);
  }

  Stage stage;
  Fault fault;
  bool hits_orchestrator;
  Random random;
};

void continue_after(Duration time, pid_t target) {
  std::this_thread::sleep_for(time);
  kill(target, SIGCONT);
}

std::map<std::string, std::uintmax_t> sizes_of_results(const std::string& folder) {
  std::map<std::string, std::uintmax_t> sizes;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (const std::string name = file.path().filename(); !name.starts_with('.'))
      sizes[name] = file.file_size();
  }
  return sizes;
}

// Only memory without a name is private, and goes with the last process that has it.
void expect_no_named_segment(pid_t process) {
  std::ifstream mappings(fmt::format("/proc/{}/maps", process));
  for (std::string line; std::getline(mappings, line);)
    EXPECT_TRUE(line.find(" rw-s ") == std::string::npos || line.ends_with("/dev/zero (deleted)")) << line;
}

class Faults : public ::testing::Test {
 protected:
  // A run without a fault shows how long each stage lasts, and what whole results are.
  void SetUp() override {
    HeldRun run(command(scratch_));
    std::vector<std::chrono::steady_clock::time_point> times;
    for (const char* line : stage_lines) {
      ASSERT_TRUE(run.hold_after(line));
      times.push_back(std::chrono::steady_clock::now());
    }
    ASSERT_EQ(run.wait().exit_code, 0);
    times.push_back(std::chrono::steady_clock::now());
    for (std::size_t stage = 0; stage < lengths_.size(); ++stage)
      lengths_[stage] = times[stage + 1] - times[stage];
    whole_sizes_ = sizes_of_results(scratch_.path("result"));
  }

  void survive(int round) {
    Trial trial(round);
    SCOPED_TRACE(fmt::format("round {}: fault {} to {} after \"{}\"", round, static_cast<int>(trial.fault),
                             trial.hits_orchestrator ? "the orchestrator" : "a worker",
                             stage_lines.at(static_cast<int>(trial.stage))));
    const Scratch scratch;
    HeldRun run(command(scratch));
    const pid_t leader = run.pid();
    ASSERT_NO_FATAL_FAILURE(strike(run, trial));
    run.let_go();
    ASSERT_TRUE(eventually([&] { return !is_alive(leader); })) << "the run hangs";
    EXPECT_TRUE(eventually([&] { return group_of(leader).empty(); })) << "a worker is left";
    const Outcome outcome = run.wait();

    if (trial.hits_orchestrator && trial.fault == Fault::killed)
      return expect_whole_or_absent(scratch.path("result"));
    EXPECT_EQ(nlohmann::json::parse(contents_of(scratch.path("result/summary.json"))), outcome.json());
    EXPECT_TRUE(nlohmann::json::accept(contents_of(scratch.path("result/trace.json"))));
    EXPECT_EQ(sizes_of_results(scratch.path("result")).size(), whole_sizes_.size());
    if (trial.hits_orchestrator && trial.fault == Fault::terminated) {
      EXPECT_EQ(outcome.exit_code, outcome.json().at("interrupted") == true ? 130 : 0);
      EXPECT_TRUE(outcome.exit_code == 130 || trial.stage != Stage::before_barrier);
    } else {
      expect_survivors_kept(outcome, trial);
    }
  }

  std::atomic<int> cut_in_mid_record_ = 0;

 private:
  [[nodiscard]] std::vector<std::string> command(const Scratch& scratch) const {
    return {cotenant_program(),    "run",          scenario_,           "--device=virtual",   "--json",
            "--verbose",           "--no-what-if", "--hang-timeout=2s", "--start-timeout=2s", "--out",
            scratch.path("result")};
  }

  void strike(HeldRun& run, Trial& trial) const {
    ASSERT_TRUE(run.hold_after(stage_lines.at(static_cast<int>(trial.stage))));
    if (!trial.hits_orchestrator) {
      ASSERT_TRUE(eventually([&] { return !group_of(run.pid()).empty(); }));
    }
    const std::vector<pid_t> workers = group_of(run.pid());
    const pid_t victim = trial.hits_orchestrator ? run.pid() : workers.at(trial.draw(std::ssize(workers)));
    expect_no_named_segment(victim);
    // Held, it would never come to write its results. The workers are gone by then.
    if (trial.hits_orchestrator && trial.stage == Stage::shutdown) run.let_go();

    std::this_thread::sleep_for(Duration(trial.draw(lengths_.at(static_cast<int>(trial.stage)).count())));
    kill(victim, fault_signals.at(static_cast<int>(trial.fault)));
    if (trial.fault == Fault::stopped_briefly) continue_after(20ms, victim);
    if (trial.fault != Fault::hung || !trial.hits_orchestrator) return;
    // Nobody is there to give up a hung orchestrator. When it comes back it must not blame its workers, even
    // if they were suspended with it and come back later.
    if (trial.draw(2) == 0) kill(-victim, SIGSTOP);
    continue_after(hang, victim);
    continue_after(20ms, -victim);
  }

  void expect_whole_or_absent(const std::string& folder) const {
    const auto sizes = sizes_of_results(folder);
    EXPECT_THAT(sizes, ::testing::IsSubsetOf(whole_sizes_));
    EXPECT_TRUE(!sizes.contains("summary.json") || sizes == whole_sizes_);
  }

  void expect_survivors_kept(const Outcome& outcome, const Trial& trial) {
    const nlohmann::json result = outcome.json();
    const bool harmless =
        trial.hits_orchestrator || trial.fault == Fault::stopped_briefly || trial.stage == Stage::shutdown;
    // A worker may be done before it has noticed SIGTERM.
    const bool fatal = !harmless && trial.stage == Stage::before_barrier && trial.fault != Fault::terminated;
    int failed = 0;
    for (const nlohmann::json& tenant : result.at("tenants")) {
      const int served = tenant.at("requests");
      EXPECT_EQ(served + tenant.at("unfinished").get<int>(), requests_each);
      if (tenant.at("status") == "ok") {
        EXPECT_EQ(served, requests_each);
        continue;
      }
      ++failed;
      EXPECT_EQ(tenant.at("status"), trial.fault == Fault::hung ? "hung" : "crashed");
      cut_in_mid_record_ += served > 0 && served < requests_each;
    }
    EXPECT_GE(failed, fatal ? 1 : 0);
    EXPECT_LE(failed, harmless ? 0 : 1) << outcome.err;
    EXPECT_EQ(result.at("failures").size(), failed);
    EXPECT_EQ(outcome.exit_code, failed == 0 ? 0 : 4);
  }

  Scratch scratch_;
  std::string scenario_ = scratch_.write("periodic.yaml", R"(
version: 1
gpu: h100
duration: 200ms
tenants:
  - {name: a, arrivals: {every: 2ms}, request: &work [kernel: {block_time: 100us}]}
  - {name: b, arrivals: {every: 2ms}, request: *work}
  - {name: c, arrivals: {every: 2ms}, request: *work})");
  std::array<Duration, stage_lines.size()> lengths_{};
  std::map<std::string, std::uintmax_t> whole_sizes_;
};

TEST_F(Faults, TwoHundredLeaveNoHangOrphanSegmentOrHalfWrittenResult) {
  // Most of the time goes in waiting out hangs, so several runs go at once.
  constexpr int lanes = 3;
  std::atomic<int> next_round = 0;
  std::vector<std::jthread> threads(lanes);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = next_round++; round < 200 && !HasFailure(); round = next_round++) survive(round);
    });
  }
  threads.clear();
  EXPECT_GT(cut_in_mid_record_, 0) << "no fault came while a worker was recording";
}

}  // namespace
}  // namespace cotenant::testing
