#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using ImportCommand = ProgramTest;

TEST_F(ImportCommand, MakesAManifestThatReproducesTheReport) {
  write("report.md", "It fails here:\r\n> ```\r\n> $ env\r\n> MODE=fast\r\n> TZ=UTC\r\n> ```\r\n");
  const Ran imported = reprobox({"import", "report.md", "-o", "m.yaml", "--script", "test \"$MODE\" != fast"});
  EXPECT_THAT(imported.out, AllOf(HasSubstr("report.md:4-5  env: 2 variables"), HasSubstr("reprobox run m.yaml")));
  EXPECT_EQ(cause_ids(reprobox({"run", "m.yaml", "--json"}).json()), std::vector<Strings>{{"env:MODE"}});
}

TEST_F(ImportCommand, MakesAManifestOfADockerfile) {
  write("Dockerfile",
        "FROM debian:12\nENV MODE=strict LEVEL=2\nWORKDIR /app\nCOPY check.sh .\nRUN echo $LEVEL >level\nCMD [\"sh\", "
        "\"check.sh\"]\n");
  write("check.sh", "grep -q 2 level && test \"$MODE\" != strict\n");
  EXPECT_EQ(reprobox({"import", "Dockerfile", "-o", "m.yaml"}).status, 0);
  EXPECT_EQ(cause_ids(reprobox({"bisect", "m.yaml", "--json"}).json()), std::vector<Strings>{{"env:MODE"}});
}

TEST_F(ImportCommand, RunsTheReportsCodeAndExpectsItsError) {
  write("report.md", "```perl\ndie qq(no $ENV{HOME}/b\\n);\n```\n```\nno /home/ann/b at a.pl line 1.\n```\n");
  reprobox({"import", "report.md", "-o", "m.yaml"});
  Json ran = reprobox({"run", "--no-bisect", "m.yaml", "--json"}).json();
  EXPECT_EQ(ran["as_expected"], true);
  EXPECT_EQ(ran["outcome"]["stderr"], "no /root/b\n");
}

TEST_F(ImportCommand, BringsTheFilesThatTheScriptNames) {
  write("list.txt", "TZ=UTC\n");
  for (const char* name : {"check.sh", "my data/a.csv", "cat", "out.txt", "other.txt"}) write(name, "cat \"$1\"\n");
  const std::string script = "cat check.sh >out.txt; sh ./check.sh 'my data/a.csv'";
  for (const char* manifest : {"m.yaml", "elsewhere/m.yaml"}) {
    reprobox({"import", "list.txt", "-o", manifest, "--script", script});
    const Json files = reprobox({"show", manifest, "--json"}).json()["manifest"]["files"];
    EXPECT_TRUE(files.size() == 2 && files.contains("/work/check.sh") && files.contains("/work/my data/a.csv"))
        << files;
  }
  EXPECT_EQ(reprobox({"run", "elsewhere/m.yaml"}).status, 0);
}

TEST_F(ImportCommand, ListsTheFormsWhenNothingIsUsable) {
  write("report.md", "It does not work.\n");
  const Ran ran = reprobox({"import", "report.md", "-o", "m.yaml"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, AllOf(HasSubstr("pip freeze"), HasSubstr("conda list")));
  EXPECT_FALSE(fs::exists(folder() / "m.yaml"));
}

TEST_F(ImportCommand, OverwritesOnlyWhenAsked) {
  write("list.txt", "six==1.16.0\n");
  write("m.yaml", "mine");
  EXPECT_EQ(reprobox({"import", "list.txt", "-o", "m.yaml"}).status, 2);
  EXPECT_EQ(read_file(folder() / "m.yaml"), "mine");
  EXPECT_EQ(reprobox({"import", "list.txt", "-o", "m.yaml", "--force", "--json"}).json()["read"].size(), 1U);
  EXPECT_EQ(reprobox({"show", "m.yaml", "--json"}).json()["manifest"]["packages"]["pip"], Json{"six==1.16.0"});
}

TEST_F(ImportCommand, HidesSecretsAndSaysWhich) {
  images::Call call = call_of({"import", "-", "-o", "-", "--keep-secret", "MY_KEY"});
  call.input = "API_TOKEN=abcdef123456\nMY_KEY=public-one\nexport DB_PASSWORD=hunter22 && ./run\n";
  const images::Reply reply = images::call(call);
  EXPECT_THAT(reply.out + reply.err, AllOf(Not(HasSubstr("abcdef123456")), Not(HasSubstr("hunter22"))));
  EXPECT_THAT(reply.out, HasSubstr("MY_KEY: public-one"));
  EXPECT_THAT(reply.err, testing::ContainsRegex("Hidden +API_TOKEN"));
}

}  // namespace
}  // namespace reprobox::tests
