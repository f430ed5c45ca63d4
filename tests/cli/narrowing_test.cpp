// Causes that are narrowed to their lines, thresholds, packages and hunks.
#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

class Narrowed : public ProgramTest {
 protected:
  // The only delta of the only cause.
  Json cause_of(std::string_view rest, Strings flags = {}) {
    write_manifest(rest);
    return cause_of_written(std::move(flags));
  }
  Json cause_of_written(Strings flags = {}) {
    flags.insert(flags.begin(), {"bisect", "manifest.yaml", "--json", "--confirm", "0"});
    const Ran ran = reprobox(flags);
    record = ran.json();
    const Json causes = record["bisect"].value("causes", Json::array());
    EXPECT_TRUE(causes.size() == 1 && causes[0].size() == 1) << ran;
    return causes.empty() ? Json::object() : causes[0][0];
  }
  std::string printed(const std::string& command) { return reprobox({command, record["record"]}).out; }

  Json record;
};

TEST_F(Narrowed, ToTwoLinesThatFailOnlyTogether) {
  write("good.ini", "a = 1\r\npool = 4\r\nb = 1\r\nc = 1\r\n");
  write("app.ini", "a = 2\r\npool = 1\r\nb = 2\r\nc = 1\r\nnested = yes\r\n");
  const Json delta = cause_of(R"(
files: [app.ini]
script: if grep -q 'pool = 1' app.ini && grep -q nested app.ini; then echo deadlock >&2; exit 1; fi
baseline: {files: {app.ini: good.ini}}
)");
  EXPECT_EQ(delta["lines"], Json::parse(R"([{"line": 2, "good": "pool = 4", "bad": "pool = 1"},
                                            {"line": 5, "good": null, "bad": "nested = yes"}])"));
  EXPECT_THAT(printed("show"), HasSubstr("line 2 is `pool = 1`, not `pool = 4`"));
  EXPECT_THAT(printed("report"), HasSubstr("nested = yes"));
}

TEST_F(Narrowed, ToALineThatIsMissing) {
  const Json delta = cause_of(R"(
files: {hosts: {text: "one\nthree\nfour\n"}}
script: grep -q two hosts
baseline: {files: {hosts: {text: "one\ntwo\nthree\n"}}}
)");
  EXPECT_EQ(delta["lines"], Json::parse(R"([{"line": 2, "good": "two", "bad": null}])"));
  EXPECT_THAT(printed("show"), HasSubstr("insert `two` before line 2"));
}

TEST_F(Narrowed, LinesAreSharedWithoutTheirSecrets) {
  cause_of(R"(
files: {db.ini: {text: "password = Zq81kkPw0Lm3\n"}, .netrc: {text: "machine example.org\n"}}
script: grep -q Old db.ini
baseline: {files: {db.ini: {text: "password = OldVx77tRe12\n"}}}
)");
  const std::string report = printed("report");
  EXPECT_THAT(report, HasSubstr("line 1"));
  EXPECT_THAT(report, Not(HasSubstr("Zq81kkPw0Lm3")));
  EXPECT_THAT(report, Not(HasSubstr("OldVx77tRe12")));
}

TEST_F(Narrowed, LinesOfAPrivateFileAreNotShared) {
  cause_of(R"(
files: {.pgpass: {text: "db:5432:app:ann:quietwalrus\n"}}
script: test `wc -c <.pgpass` -lt 28
baseline: {files: {.pgpass: {text: "db:5432:app:ann:loudotter\n"}}}
)");
  ASSERT_EQ(reprobox({"pack", record["record"], "-o", "bug.tar.gz"}).status, 0);
  const std::string shared = printed("report") + images::call({{"gzip", "-dc", folder() / "bug.tar.gz"}}).out;
  EXPECT_THAT(shared, HasSubstr(".pgpass"));
  EXPECT_THAT(shared, Not(HasSubstr("quietwalrus")));
  EXPECT_THAT(shared, Not(HasSubstr("loudotter")));
}

TEST_F(Narrowed, ToTheThresholdOfALimit) {
  const Json delta = cause_of("limits: {nofile: 64}\nscript: test $(ulimit -n) -ge 300\n");
  EXPECT_EQ(delta["first_bad"], "299");
  EXPECT_EQ(delta["last_good"], "300");
  EXPECT_THAT(printed("show"), HasSubstr("fails at 299, passes at 300"));
}

TEST_F(Narrowed, ToASizeWhereTheGoodSideHasNoLimit) {
  const Json delta = cause_of("limits: {file_size: 64K}\nscript: head -c 1048576 /dev/zero >out\n");
  EXPECT_EQ(delta["last_good"], "1048576");
  EXPECT_LT(std::stoi(delta.value("first_bad", "9999999")), 1048576);
}

TEST_F(Narrowed, NotAtAllWithNoNarrow) {
  const Json delta = cause_of("env: {N: 64}\nscript: test $N -le 12\nbaseline: {env: {N: 2}}\n", {"--no-narrow"});
  EXPECT_EQ(delta["id"], "env:N");
  EXPECT_TRUE(delta.value("first_bad", Json()).is_null());
}

TEST_F(Narrowed, AStoppedNarrowingKeepsTheCauseAndGoesOnLater) {
  const std::string rest = "env: {N: 100000}\nscript: test $N -le 777\nbaseline: {env: {N: 2}}\n";
  const Json stopped = cause_of(rest, {"--max-trials", "14"});
  EXPECT_EQ(stopped["id"], "env:N");
  EXPECT_TRUE(stopped.value("first_bad", Json()).is_null());
  const Json resumed = reprobox({"bisect", record["record"], "--json"}).json();
  EXPECT_EQ(resumed["bisect"]["causes"][0][0]["first_bad"], "778");
}

TEST_F(Narrowed, ToTheHunkOfARelease) {
  const Json delta = cause_of(R"(
packages: {pip: [environs==9.5.0, marshmallow==4.0.0]}
command: [python, -c, import environs]
baseline: {packages: {pip: [environs==9.5.0, marshmallow==3.26.1]}}
)");
  ASSERT_EQ(delta["changes"].size(), 1U) << delta;
  EXPECT_EQ(delta["changes"][0]["file"], "marshmallow/__init__.py");
  EXPECT_THAT(delta["changes"][0].value("diff", ""), HasSubstr("__version_info__"));
  EXPECT_THAT(printed("report"), HasSubstr("```diff"));
}

TEST_F(Narrowed, ToThePackageOfAnOs) {
  if (!slow_tests_wanted()) GTEST_SKIP() << "builds two Debian releases and mixes of them; set REPROBOX_SLOW_TESTS=1";
  const Json delta = cause_of(R"(
command: [bash, -c, 'text=a; test "${text/a/&b}" = "&b" || [[ ${text/a/&b} == "&b" ]]']
baseline: {os: "debian:11"}
)");
  EXPECT_EQ(delta["id"], "os");
  ASSERT_EQ(delta["packages"].size(), 1U) << delta;
  EXPECT_EQ(delta["packages"][0]["id"], "apt:bash");
  EXPECT_THAT(json_text(delta["packages"][0]["with"]), HasSubstr("apt:libc6"));
}

}  // namespace
}  // namespace reprobox::tests
