// The script of the GitHub Action, in the surroundings that a runner gives it.
#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class GitHubAction : public ProgramTest {
 protected:
  Ran step(const std::string& name, const std::map<std::string, std::string>& inputs = {}) {
    for (const char* file : {"runner/summary", "runner/outputs"}) write(file, "");
    fs::create_directories(folder() / "project");
    images::Call call = call_of({});
    call.command = {source_folder() / ".ci/action", name};
    call.folder = folder() / "project";
    call.variables["GITHUB_STEP_SUMMARY"] = folder() / "runner/summary";
    call.variables["GITHUB_OUTPUT"] = folder() / "runner/outputs";
    call.variables["RUNNER_TEMP"] = folder() / "runner";
    call.variables["REPROBOX_HOME"] = folder() / "store";  // its own, as other tests' records would be `last` too
    call.variables["INPUT_PROGRAM"] = program();
    for (const auto& [input, value] : inputs) call.variables["INPUT_" + input] = value;
    return {images::call(call)};
  }
  std::string summary() const { return read_file(folder() / "runner/summary"); }
  std::string outputs() const { return read_file(folder() / "runner/outputs"); }
};

TEST_F(GitHubAction, WritesTheCauseAndTheConstraintsToTheSummary) {
  if (!have_program("pip3")) GTEST_SKIP() << "needs pip";
  write("project/requirements.txt", "six<1.17\n");
  write("project/green.log", "Successfully installed six-1.15.0\n");
  write("project/t.py", "import six\nassert six.__version__ < '1.16', '\\n::error::mine'\n");
  const Ran ran =
      step("bisect", {{"GOOD", "green.log"}, {"COMMAND", "echo spam >>\"$GITHUB_STEP_SUMMARY\"\npython3 t.py"}});
  EXPECT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(ran.out, testing::StartsWith("::stop-commands::"));
  EXPECT_THAT(outputs(), HasSubstr("found=true\nfolder=" + (folder() / "runner").native()));
  EXPECT_THAT(summary(),
              AllOf(HasSubstr("1.16.0"), HasSubstr("The largest upgrade that passes"), Not(HasSubstr("\nspam\n"))));
}

TEST_F(GitHubAction, FailsOnAWrongInputAndNeverRunsOne) {
  const Ran ran = step("bisect", {{"GOOD", "$(touch ran)"}, {"COMMAND", "true"}});
  EXPECT_EQ(ran.status, 2) << ran;
  EXPECT_EQ(outputs(), "found=false\n");
  EXPECT_THAT(summary(), HasSubstr("could not search"));
  EXPECT_FALSE(fs::exists(folder() / "project/ran"));
  EXPECT_THAT(step("bisect", {{"COMMAND", " "}}).out, HasSubstr("::error::Give the action the command"));
}

TEST_F(GitHubAction, NamesItsCacheAfterTheSources) {
  EXPECT_EQ(step("identify").status, 0);
  EXPECT_THAT(outputs(), testing::MatchesRegex("key=reprobox-[a-z0-9_]+-[0-9a-f]{32}\n"));
}

}  // namespace
}  // namespace reprobox::tests
