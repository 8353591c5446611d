#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <thread>

#include "base/time.hpp"
#include "tests/support/process.hpp"

// What goes wrong with files and pipes, for each command that writes.
namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;

struct Writer {
  std::string name;
  std::vector<std::string> arguments;
  std::vector<std::string> files;  // In the folder of --out. None: --out is a file.
};

std::vector<Writer> writers() {
  const std::string stored = "tests/fixtures/released/0.1.0/";
  const std::vector<std::string> with_page{"summary.json", "report.html"};
  return {{"simulate",
           {stored + "inputs/scenario.yaml"},
           {"summary.json", "report.html", "trace.json", "requests.csv", "report-data.json"}},
          {"size", {stored + "inputs/sizing.yaml", "--seeds", "1"}, with_page},
          {"plan", {stored + "inputs/fleet.yaml"}, with_page},
          {"compare", {stored + "result", stored + "starved.json"}, with_page},
          {"report", {stored + "result"}},
          {"export", {"deployments", stored + "planned"}}};
}

// Every name under the folder, with the content of files and the target of links.
std::map<std::string, std::string> snapshot(const std::string& folder) {
  std::map<std::string, std::string> found;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    found[entry.path()] = entry.is_symlink()        ? std::filesystem::read_symlink(entry).string()
                          : entry.is_regular_file() ? contents_of(entry)
                                                    : "";
  }
  return found;
}

class Writing : public ::testing::TestWithParam<Writer> {
 protected:
  // "$@" in the script is the command.
  [[nodiscard]] Outcome run(const std::string& script = R"("$@")") const {
    std::vector<std::string> words{"/bin/bash",     "-c",    script, "bash", cotenant_program(),
                                   GetParam().name, "--out", out};
    words.insert(words.end(), GetParam().arguments.begin(), GetParam().arguments.end());
    return Process(words).wait();
  }
  // Within the scratch folder.
  [[nodiscard]] static std::vector<std::string> written() {
    std::vector<std::string> names = GetParam().files;
    for (std::string& name : names) name.insert(0, "out.html/");
    return names.empty() ? std::vector<std::string>{"out.html"} : names;
  }
  void expect_refusal(const std::string& named) const {
    const auto before = snapshot(scratch.path());
    const Outcome outcome = run();
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_THAT(outcome.err, HasSubstr(named));
    EXPECT_EQ(snapshot(scratch.path()), before);
  }

  Scratch scratch;
  std::string out = scratch.path("out.html");
};

TEST_P(Writing, ReplacesOnlyItsOwnFiles) {
  const int exit_code = run().exit_code;
  ASSERT_LE(exit_code, 1);
  EXPECT_EQ(run().exit_code, exit_code);
  for (const std::string& name : written()) {
    const std::string path = scratch.path(name);
    std::filesystem::rename(path, scratch.path("ours"));
    scratch.write(name, "{}");
    expect_refusal(name);
    std::filesystem::remove(path);
    for (const char* target : {"ours", "nowhere"}) {
      std::filesystem::create_symlink(scratch.path(target), path);
      expect_refusal(name);
      std::filesystem::remove(path);
    }

    std::filesystem::create_directory(path);
    expect_refusal(name);
    std::filesystem::remove(path);
  }
}

TEST_P(Writing, RefusesAPlaceThatCannotBeWritten) {
  out = scratch.write("out.html", "theirs");
  expect_refusal("out.html");
  out += "/below.html";
  expect_refusal("out.html");
}

TEST_P(Writing, AFullDiskLeavesWhatWasThere) {
  // The limit on file size stands in for a full disk. It does not hold for pipes.
  const std::string on_a_full_disk = R"(set -o pipefail; (ulimit -f 1; "$@") 2>&1 | cat)";
  EXPECT_EQ(run(on_a_full_disk).exit_code, 3);
  EXPECT_THAT(snapshot(scratch.path()), ::testing::IsEmpty());

  const Outcome whole = run();
  const auto before = snapshot(scratch.path());
  const Outcome outcome = run(on_a_full_disk);
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.out, HasSubstr("cannot write " + out));
  EXPECT_EQ(snapshot(scratch.path()), before);
  if (!GetParam().files.empty()) {
    EXPECT_THAT(outcome.out, HasSubstr(whole.out)) << "the result is still printed";
  }
}

TEST_P(Writing, StandardOutputCannotCostTheFiles) {
  const Outcome plain = run();
  const auto whole = snapshot(scratch.path());
  std::filesystem::remove_all(out);
  EXPECT_EQ(run(R"(exec 3> >(:); wait $!; "$@" >&3 2>&3)").exit_code, plain.exit_code) << "a closed pipe";
  EXPECT_EQ(snapshot(scratch.path()), whole);
  std::filesystem::remove_all(out);
  EXPECT_EQ(run(R"("$@" > /dev/full)").exit_code, plain.out.empty() ? 0 : 3);
  EXPECT_EQ(snapshot(scratch.path()), whole);
}

INSTANTIATE_TEST_SUITE_P(Each, Writing, ::testing::ValuesIn(writers()),
                         [](const auto& test) { return test.param.name; });

// A simulation that is writing to `out`, and will not end by itself.
class LongRun : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(simulate().exit_code, 0);
    result = snapshot(out);
    process.emplace(std::vector<std::string>{cotenant_program(), "simulate", scenario, "--duration", "700h",
                                             "--out", out});
    while (!std::filesystem::exists(out + "/.cotenant-draft") && process->err_so_far().empty())
      std::this_thread::sleep_for(5ms);
  }
  [[nodiscard]] Outcome simulate() const { return run_cotenant({"simulate", scenario, "--out", out}); }

  Scratch scratch;
  std::string scenario = scratch.write(
      "busy.yaml",
      "version: 1\ngpu: h100\nduration: 10ms\ntenants: [{name: a, request: [kernel: {block_time: 1ms}]}]");
  std::string out = scratch.path("out");
  std::map<std::string, std::string> result;
  std::optional<Process> process;
};

TEST_F(LongRun, KeepsASecondOneOutOfItsFolder) {
  const Outcome second = simulate();
  EXPECT_EQ(second.exit_code, 2);
  EXPECT_THAT(second.err, HasSubstr("another cotenant is writing"));
  kill(process->pid(), SIGINT);
  EXPECT_EQ(process->wait().exit_code, 130);
  EXPECT_THAT(contents_of(out + "/summary.json"), HasSubstr(R"("interrupted": true)"));
}

TEST_F(LongRun, IfKilledLeavesTheLastResultAndTheNextRunTidiesUp) {
  kill(process->pid(), SIGKILL);
  process->wait();
  EXPECT_THAT(snapshot(out), ::testing::IsSupersetOf(result));
  EXPECT_EQ(simulate().exit_code, 0);
  EXPECT_EQ(snapshot(out), result);
}

TEST_F(LongRun, KeepsAFileThatCameMeanwhile) {
  const std::string theirs = scratch.write("out/requests.csv", "timestamp\n1\n");
  kill(process->pid(), SIGINT);
  const Outcome outcome = process->wait();
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.out, HasSubstr("Sharing: time-slicing."));
  EXPECT_EQ(contents_of(theirs), "timestamp\n1\n");
}

TEST(ExportOut, WritesIntoAPipeAndLeavesItThere) {
  const Scratch scratch;
  const std::string pipe = scratch.path("pipe");
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  Process reader({"/bin/cat", pipe});
  ASSERT_EQ(run_cotenant({"export", "device-plugin", "--replicas", "3", "--out", pipe}).exit_code, 0);
  ASSERT_TRUE(std::filesystem::is_fifo(pipe));
  EXPECT_THAT(reader.wait().out, HasSubstr("replicas: 3"));
}

TEST(Calibrate, KeepsAFileThatItDidNotWrite) {
  const Scratch scratch;
  const std::string theirs = scratch.write("gpu.yaml", "version: 1\n");
  EXPECT_THAT(run_cotenant({"calibrate", "--out", theirs}).err, HasSubstr("would be lost"));
  EXPECT_EQ(contents_of(theirs), "version: 1\n");
}

}  // namespace
}  // namespace cotenant::testing
