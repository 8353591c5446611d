#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/process.hpp"

// configs/behaviours holds, and no expectation in it holds whatever happens.
namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* catalogue = "configs/behaviours";

std::map<std::string, nlohmann::json> by_file(const Outcome& outcome) {
  std::map<std::string, nlohmann::json> lines;
  const nlohmann::json result = outcome.json();
  for (const nlohmann::json& line : result.at("behaviours")) lines[line.at("file")] = line;
  return lines;
}

TEST(Catalogue, AllFifteenHoldInTheSimulatorAndAreInTheManual) {
  const Outcome outcome = run_cotenant({"simulate", catalogue, "--json"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(outcome.json().at("source"), "simulated");
  const std::string manual = contents_of("docs/gpu-sharing.md");
  std::set<int> numbers;
  for (const auto& [file, line] : by_file(outcome)) {
    EXPECT_EQ(line.at("outcome"), "holds") << file << ": " << line.at("reason");
    EXPECT_NE(manual.find(file), std::string::npos) << file;
    numbers.insert(std::stoi(file));
  }
  EXPECT_EQ(numbers.size(), 15);
}

TEST(Catalogue, TheVirtualDeviceAgrees) {
  const Outcome outcome = run_cotenant({"run", catalogue, "--device", "virtual", "--json"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.out;
  EXPECT_EQ(outcome.json().at("source"), "simulated");
  EXPECT_EQ(outcome.json().at("not_testable"), 0);
}

TEST(Catalogue, OnAnyOtherCardEachHoldsOrSaysWhyItCannotBeTested) {
  for (const auto& profile : std::filesystem::directory_iterator("configs/gpus")) {
    const Outcome outcome = run_cotenant({"simulate", catalogue, "--gpu", profile.path().stem(), "--json"});
    EXPECT_GE(outcome.json().at("holds"), 10) << profile;
    for (const auto& [file, line] : by_file(outcome)) {
      EXPECT_NE(line.at("outcome"), "differs") << profile << file << ": " << line.at("reason");
      EXPECT_EQ(line.at("reason").is_null(), line.at("outcome") == "holds");
    }
  }
  const std::string text = run_cotenant({"simulate", catalogue, "--gpu", "l4"}).out;
  EXPECT_THAT(text, HasSubstr("it is for tesla, and this GPU is ada"));
  EXPECT_THAT(text, HasSubstr("it is about a simulated GeForce GTS 450 under WDDM"));
}

// Replacements in a file's text, made together.
using Change = std::vector<std::pair<std::string, std::string>>;

Change on_h100_with(const std::string& constants) {
  return {{"gpu: h100", "gpu: {profile: h100, " + constants + "}"}};
}

Change on_gts450_with(const std::string& constants) {
  return {{"gpu: gts450", "gpu: {profile: gts450, " + constants + "}"}};
}

std::map<std::string, std::vector<Change>> changes_by_file() {
  const Change mps{{"duration:", "sharing: mps\nduration:"}};
  const Change blocking_launches{{"requests: 1", "requests: 1\n    launch_blocking: true"}};
  const Change batching = on_h100_with("driver: {batches_launches: true}");
  const Change no_priorities = on_h100_with("most_urgent_priority: 0");
  const Change one_stream{{"stream: two", "stream: one"}};
  return {
      {"01-contexts-take-turns", {mps, on_h100_with("generation: fermi")}},
      {"01-contexts-take-turns-gts450", {on_gts450_with("slicing: {preempts: true}")}},
      {"02-launch-returns-early", {blocking_launches}},
      {"02-stopped-process",
       {batching, blocking_launches, {{"pause: 100ms", "pause: 10ms"}, {"50ms}\n ", "60ms}\n "}}}},
      {"03-wait-blocking", {{{"wait: blocking", "wait: spin"}}}},
      {"03-wait-spin", {{{"wait: spin", "wait: blocking"}}}},
      {"03-wait-yield", {{{"wait: yield", "wait: blocking"}}}},
      {"04-memory-comes-back", {{{"cpu: 400ms", "cpu: 4s"}}, {{"cpu: 400ms", "cpu: 1ms"}}}},
      {"05-launch-queue",
       {on_h100_with("driver: {launch_queue: 4000}"), on_h100_with("driver: {launch_queue: 8}")}},
      {"06-launch-blocking", {{{"launch_blocking: true", "launch_blocking: false"}}}},
      {"07-free-and-pageable-copies",
       {{{"memory: pageable", "memory: pinned"}},
        {{"memory: pinned", "memory: pageable"}},
        blocking_launches}},
      {"07-local-memory",
       {on_h100_with("driver: {local_memory_reserve: 16KiB}"),
        {{"again, block_time: 1ms, local_memory: 8KiB", "again, block_time: 1ms, local_memory: 16KiB"}}}},
      {"07-malloc", {on_h100_with("driver: {alloc_syncs_from: 1B}")}},
      {"07-malloc-8600gt", {{{"gpu: 8600gt", "gpu: {profile: 8600gt, driver: {alloc_syncs_from: 1B}}"}}}},
      {"08-batched-launches-linux", {batching}},
      {"08-batched-launches-wddm", {{{"batches_launches: true", "batches_launches: false"}}}},
      {"09-placement-most-room",
       {{{"placement: most-room", "placement: packed"}},
        {{"placement: most-room", "placement: round-robin"}}}},
      {"09-placement-packed", {{{"placement: packed", "placement: most-room"}}}},
      {"09-placement-round-robin", {{{"placement: round-robin", "placement: packed"}}}},
      {"09-streams-overlap", {on_h100_with("concurrent_kernels: 1, placement: packed")}},
      {"09-streams-overlap-gts450", {on_gts450_with("concurrent_kernels: 1, placement: packed")}},
      {"10-streams-are-not-sliced", {{{"two: {}", "two: {priority: -1}"}}, one_stream}},
      {"11-freed-slots", {on_h100_with("concurrent_kernels: 1")}},
      {"11-freed-slots-gts450", {on_gts450_with("concurrent_kernels: 1")}},
      {"12-concurrent-kernels", {on_h100_with("concurrent_kernels: 129")}},
      {"12-concurrent-kernels-gts450", {on_gts450_with("concurrent_kernels: 15")}},
      {"13-priority-across-processes", {{{"duration: 200ms", "sharing: one-process\nduration: 200ms"}}}},
      {"13-priority-in-a-context", {no_priorities, {{"two: {}", "two: {priority: -1}"}}}},
      {"14-starvation", {on_h100_with("sm_count: 500"), on_h100_with("sm_count: 1, sm: {blocks: 2}")}},
      {"15-child-and-tail-launches",
       {on_h100_with("child_launch: 1ms"),
        {{"requests: 1", "requests: 1\n    streams: {a: {}, b: {}, c: {}}"},
         {"name: parent,", "name: parent, stream: a,"},
         {"name: head,", "name: head, stream: b,"},
         {"name: next,", "name: next, stream: c,"}},
        {{"requests: 1", "requests: 2"}}}},
      {"15-parents-wait-k20",
       {{{"launch: awaited", "launch: child"}}, {{"gpu: k20", "gpu: {profile: k20, sm_count: 26}"}}}},
  };
}

std::string changed(std::string text, const Change& change) {
  for (const auto& [old_text, new_text] : change) {
    const std::size_t at = text.find(old_text);
    EXPECT_NE(at, std::string::npos) << old_text;
    if (at != std::string::npos) text.replace(at, old_text.size(), new_text);
  }
  return text;
}

TEST(Catalogue, EveryExpectationIsMissedUnderSomeChange) {
  auto changes = changes_by_file();
  const Scratch scratch;
  for (const auto& [file, line] : by_file(run_cotenant({"simulate", catalogue, "--json"}))) {
    const std::filesystem::path path = std::filesystem::path(catalogue) / file;
    const nlohmann::json& expectations = line.at("expectations");
    std::vector<bool> missed(expectations.size());
    for (const Change& change : changes[path.stem()]) {
      const Outcome outcome = run_cotenant(
          {"simulate", scratch.write(file, changed(contents_of(path), change)), "--json", "--no-what-if"});
      ASSERT_THAT(outcome.exit_code, ::testing::AnyOf(1, 4)) << file << change.front().second << outcome.err;
      const nlohmann::json outcomes = outcome.json().at("expectations");
      for (std::size_t index = 0; index < missed.size(); ++index) {
        const nlohmann::json& now = outcomes.at(index);
        // A change that only takes the subject away would show nothing about the check.
        EXPECT_THAT(now.at("text").get<std::string>(),
                    ::testing::Not(::testing::ContainsRegex("never ran|no such call")));
        if (now.at("outcome") == "missed") missed[index] = true;
      }
    }
    for (std::size_t index = 0; index < missed.size(); ++index) {
      EXPECT_TRUE(missed[index]) << file << ": " << expectations.at(index).at("text");
    }
  }
}

}  // namespace
}  // namespace cotenant::testing
