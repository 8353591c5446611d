#include <nlohmann/json.hpp>

#include "tests/scenario/support.hpp"
#include "tests/support/process.hpp"

namespace cotenant::testing {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> yaml_files_under(const fs::path& folder) {
  std::vector<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".yaml") files.push_back(entry.path());
  }
  return files;
}

Outcome shell(const std::string& script) {
  return Process({"/bin/bash", "-ec", script, cotenant_program()}).wait();
}

TEST(Check, PassesEveryFileUnderConfigs) {
  const std::vector<std::string> files = yaml_files_under("configs");
  EXPECT_GE(files.size(), 24);
  for (const std::string& file : files) {
    const Outcome outcome = run_cotenant({"check", file});
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  }
}

TEST(Check, AnswersInJsonEitherWay) {
  EXPECT_EQ(run_cotenant({"check", "configs/gpus/l4.yaml", "--json"}).json().at("format"), "profile");
  EXPECT_EQ(run_cotenant({"check", "configs/bursts.yaml", "--json"}).json().at("valid"), true);
  const Scratch folder;
  const Outcome bad = run_cotenant({"check", folder.write("s.yaml", with_top("sede: 1")), "--json"});
  EXPECT_EQ(bad.exit_code, 2);
  EXPECT_EQ(bad.json().at("valid"), false);
  EXPECT_THAT(bad.json().at("error").get<std::string>(), HasSubstr("s.yaml:2: sede:"));
  EXPECT_THAT(bad.err, HasSubstr("did you mean `seed`?"));
}

TEST(Check, ReachesLogsAndTheGpusLimits) {
  const Scratch folder;
  const auto check = [&](const std::string& text) {
    return run_cotenant({"check", folder.write("s.yaml", text)});
  };
  EXPECT_THAT(check(with_tenant("request: [cpu: 1ms], arrivals: {trace: gone.csv}")).err,
              HasSubstr("gone.csv"));
  const std::string large_block = with_steps("kernel: {block_time: 1ms, shared_memory: 200KiB}");
  EXPECT_EQ(check(large_block + "gpu: h100").exit_code, 0);
  EXPECT_EQ(check(large_block + "gpu: t4").exit_code, 2);
  EXPECT_EQ(check(with_tenant("command: [true]") + "gpu: t4").exit_code, 0);
}

TEST(Check, NamesWhatItCannotRead) {
  for (const auto& [file, cause] :
       {std::pair{"nowhere.yaml", "No such file"}, {"configs", "Is a directory"}, {"/dev/zero", "4 MiB"}}) {
    const Outcome outcome = run_cotenant({"check", file});
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(file), HasSubstr(cause)));
  }
}

TEST(Init, WritesAValidScenarioButNeverOverwrites) {
  const Scratch folder;
  ASSERT_EQ(run_cotenant({"init", folder.path("new.yaml")}).exit_code, 0);
  EXPECT_EQ(read_scenario(folder.path("new.yaml")).tenants.size(), 2);
  const std::string mine = folder.write("mine.yaml", "mine");
  EXPECT_EQ(run_cotenant({"init", mine}).exit_code, 2);
  EXPECT_EQ(contents_of(mine), "mine");
}

TEST(Gpus, SaysWhichWereNeverCheckedAndPrintsAValidProfile) {
  EXPECT_THAT(run_cotenant({"gpus"}).out, ::testing::ContainsRegex("NVIDIA L4 [^\n]*never"));
  EXPECT_EQ(run_cotenant({"gpus", "GTX 1060", "--json"}).json().at("gpus").at(0).at("sm_count"), 10);
  const Scratch folder;
  EXPECT_THAT(run_cotenant({"check", folder.write("t4.yaml", run_cotenant({"gpus", "t4"}).out)}).out,
              HasSubstr("40 SMs"));
}

TEST(Generated, CommittedCopiesAreCurrent) {
  const auto expect_current = [](const fs::path& file, const std::vector<std::string>& arguments) {
    EXPECT_TRUE(contents_of(file) == run_cotenant(arguments).out)
        << file << " is stale: run scripts/generate";
  };
  expect_current("docs/commands.md", {"manual", "--markdown"});
  for (const auto& entry : fs::directory_iterator("configs/schema")) {
    const std::string format = entry.path().stem().stem();
    expect_current(entry.path(), {"schema", format});
    expect_current("docs/" + format + "-keys.md", {"schema", format, "--markdown"});
  }
}

TEST(Schema, AnIndependentValidatorAgreesWithTheReader) {
  if (shell("/usr/bin/python3 -c 'import jsonschema, yaml'").exit_code != 0)
    GTEST_SKIP() << "needs python3-jsonschema and python3-yaml";
  const auto invalid_among = [](const std::string& format, const std::vector<std::string>& files) {
    std::vector<std::string> command{"/usr/bin/python3", "tests/scenario/validate.py",
                                     "configs/schema/" + format + ".schema.json"};
    command.insert(command.end(), files.begin(), files.end());
    const Outcome outcome = Process(command).wait();
    return outcome.out + outcome.err;
  };
  std::vector<std::string> scenarios = yaml_files_under("configs");
  std::erase_if(scenarios, [](const std::string& file) {
    return contents_of(file).find("\ntenants:") == std::string::npos;
  });
  EXPECT_EQ(invalid_among("scenario", scenarios), "");
  EXPECT_EQ(invalid_among("profile", yaml_files_under("configs/gpus")), "");

  const Scratch folder;
  const std::vector<std::string> bad{
      folder.write("key", with_top("sede: 1")), folder.write("unit", with_top("duration: 5")),
      folder.write("bound", with_steps("kernel: {block_time: 1ms, threads: 2048}"))};
  const std::string complaints = invalid_among("scenario", bad);
  for (const std::string& file : bad) EXPECT_THAT(complaints, HasSubstr(file + ":"));
}

TEST(Completion, BashCompletesCommandsOptionsAndChoices) {
  const auto completed = [](const std::string& words) {
    return shell("source <(\"$0\" completion bash); COMP_WORDS=(cotenant " + words +
                 "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _cotenant; echo \"${COMPREPLY[*]}\"")
        .out;
  };
  EXPECT_EQ(completed("che"), "check\n");
  EXPECT_EQ(completed("check --j"), "--json\n");
  EXPECT_EQ(completed("schema pro"), "profile\n");
  EXPECT_EQ(completed("gpus l4"), "l4 l40s\n");
}

TEST(Install, TheInstalledProgramReadsItsInstalledExamples) {
  const fs::path build = fs::path(cotenant_program()).parent_path();
  if (!fs::exists(build / "generated/cotenant.1")) GTEST_SKIP() << "needs a whole build";
  const Scratch prefix;
  // Naming the one component leaves alone the install_manifest.txt of a real installation.
  const Outcome outcome =
      shell("cmake --install '" + build.string() + "' --component Unspecified --prefix '" + prefix.path() +
            "' && cd '" + prefix.path() + "' && bin/cotenant check share/cotenant/configs/bursts.yaml");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(contents_of(prefix.path("share/man/man1/cotenant.1")), HasSubstr("cotenant check FILE"));
}

}  // namespace
}  // namespace cotenant::testing
