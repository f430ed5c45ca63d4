#include "runner/cli/parse_arguments.hpp"
#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;
using Usage = ProgramTest;

TEST_F(Usage, MistakesNameTheNearestWord) {
  const std::vector<std::pair<Strings, std::string>> mistakes{
      {{"bisekt"}, "Did you mean `bisect`?"},
      {{"run", "x", "--no-bisekt"}, "Did you mean --no-bisect?"},
      {{"run"}, "Usage: reprobox run SOURCE"},
      {{"bisect", "sh", "job.sh"}, "reprobox bisect -- sh job.sh"},
      {{"show", "19e"}, "four or more digits"},
      {{"run", "x", "--env"}, "--env needs a value: --env NAME=VALUE"},
      {{"run", "x", "--json=no"}, "--json takes no value"},
      {{"run", "--repeat=", "x"}, "--repeat needs a whole number"},
      {{"run", "x", "--repeat", "many"}, "--repeat needs a whole number"},
      {{"run", "x", "--allow", "all"}, "--allow takes host, mounts, network or weak"}};
  for (const auto& [words, advice] : mistakes) {
    const Ran ran = reprobox(words);
    EXPECT_EQ(ran.status, 2) << ran;
    EXPECT_THAT(ran.err, HasSubstr(advice));
  }
}

TEST_F(Usage, EveryCommandHasHelpWhoseExamplesParse) {
  for (const cli::Command& command : cli::all_commands()) {
    ASSERT_FALSE(command.examples.empty()) << command.name;
    EXPECT_THAT(reprobox({command.name, "--help"}).out, HasSubstr(command.examples[0]));
    for (const std::string& example : command.examples) {
      if (example.find_first_of("'\"|<>") != std::string::npos) continue;  // needs a shell
      const Strings words = split(example);
      if (std::ranges::count(words, command.name) == 0) continue;  // shows the command that starts this one
      const auto program_name = std::ranges::find(words, "reprobox");
      EXPECT_NO_THROW(cli::parse_arguments(command, Strings(program_name + 2, words.end()))) << example;
    }
  }
}

TEST_F(Usage, ValuesAreTakenAsTyped) {
  write_manifest("script: 'true'");
  const Json shown =
      reprobox({"--json", "show", "manifest.yaml", "--env", "A=[1,2]", "--env=B=-x y", "--env", "C="}).json();
  EXPECT_EQ(shown["manifest"]["env"], Json({{"A", "[1,2]"}, {"B", "-x y"}, {"C", ""}}));
}

TEST_F(Usage, ValuesThatCannotBeMeantGetAWarning) {
  write_manifest("env: {PATH: '/opt/x:$PATH', API_TOKEN: <redacted>, LD_LIBRARY_PATH: $ORIGIN}\nscript: ':'");
  const Ran ran = reprobox({"run", "manifest.yaml"});
  EXPECT_THAT(ran.err, testing::AllOf(HasSubstr("$PATH in `env` is not expanded"), HasSubstr("--env API_TOKEN=VALUE"),
                                      testing::Not(HasSubstr("LD_LIBRARY_PATH"))));
}

TEST_F(Usage, InitWritesAManifestThatRunsAndOverwritesNothing) {
  EXPECT_EQ(reprobox({"init"}).status, 0);
  EXPECT_EQ(reprobox({"run", "manifest.yaml"}).status, 0);
  write("manifest.yaml", "mine");
  EXPECT_EQ(reprobox({"init"}).status, 2);
  EXPECT_EQ(read_file(folder() / "manifest.yaml"), "mine");
}

TEST_F(Usage, AShellHasTheEnvironmentTheScriptAndExtraTools) {
  write_manifest("env: {A: inside}\nscript: echo \"script $A\"");
  images::Call call = call_of({"shell", "manifest.yaml", "--with", "jq"});
  call.input = "/.reprobox/run; jq -n env.A; exit 7\n";
  const Ran ran{images::call(call)};
  EXPECT_EQ(ran.out, "script inside\n\"inside\"\n") << ran;
  EXPECT_EQ(ran.status, 7);
}

}  // namespace
}  // namespace reprobox::tests
