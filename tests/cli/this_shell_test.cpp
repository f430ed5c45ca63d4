#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;

class BisectThisShell : public ProgramTest {
 protected:
  void put_first_on_path(const std::string& name) {
    variables["PATH"] = fmt::format("{}:{}", (folder() / name).native(), variables["PATH"].value_or("/usr/bin:/bin"));
  }
};

TEST_F(BisectThisShell, NamesTheVariableAndWarnsFirst) {
  write("job", "#!/bin/sh\ntest -e ./job && test -z \"$CULPRIT\"\n", 0755);
  variables["CULPRIT"] = "x";
  const Ran ran = reprobox({"bisect", "--json", "--", "./job"});
  EXPECT_THAT(ran.err, HasSubstr("what it writes vanishes"));
  EXPECT_EQ(cause_ids(ran.json()), std::vector<Strings>{{"env:CULPRIT"}});
}

TEST_F(BisectThisShell, AReportHidesASecretThatTheCommandReadFromTheFolder) {
  write(".env", "DB_PASSWORD=EnvF1leSecret42\n");
  write("conf/app.ini", "[db]\npassword = In1Secret77\n");
  write("job", ". ./.env; test -z \"$CULPRIT\" || { echo no: $DB_PASSWORD $(tail -c 12 conf/app.ini); exit 1; }");
  variables["CULPRIT"] = "x";
  const Json record = reprobox({"bisect", "--json", "--", "sh", "job"}).json();
  EXPECT_THAT(reprobox({"report", record["record"]}).out,
              testing::AllOf(HasSubstr("no: <redacted> <redacted>"), testing::Not(testing::ContainsRegex("Secret.."))));
}

TEST_F(BisectThisShell, KeepsTheUsersInterpreterWhilePathIsTheCause) {
  write("venv/pyvenv.cfg", "");
  write("venv/bin/python9", "#!/bin/sh\nsort </dev/null\n", 0755);
  write("shadow/sort", "#!/bin/sh\nexit 4\n", 0755);
  put_first_on_path("shadow");
  put_first_on_path("venv/bin");
  const Json cause = reprobox({"bisect", "--json", "--", "sh", "-c", "python9"}).json()["bisect"]["causes"][0][0];
  EXPECT_EQ(cause["id"], "env:PATH");
  EXPECT_EQ(cause["narrowed"], Json({folder() / "shadow"}));
}

TEST_F(BisectThisShell, ARecordRunsUnconfinedOnlyIfItIsOursAndWithAGrant) {
  variables["CULPRIT"] = "x";
  Json record =
      reprobox({"bisect", "--json", "--max-trials", "3", "--", "sh", "-c", "touch ran; test -z \"$CULPRIT\""}).json();
  EXPECT_THAT(reprobox({"bisect", record["record"]}).err, HasSubstr("--allow host"));
  EXPECT_EQ(reprobox({"bisect", record["record"], "--allow", "host", "--in-place"}).status, 0);
  EXPECT_TRUE(fs::exists(folder() / "ran"));
  fs::remove(folder() / "ran");
  record["record"] = "0123456789ab";
  write("theirs.json", json_text(record));
  reprobox({"bisect", "theirs.json", "--allow", "host", "--in-place", "--max-trials", "1"});
  EXPECT_FALSE(fs::exists(folder() / "ran"));
}

TEST_F(BisectThisShell, ATrialThatUnsetsAVariableDeletesNothing) {
  write("build/notes", "");
  write("notes", "mine");
  variables["OUT"] = "build";
  variables["MODE"] = "x";
  const Strings arguments{"bisect", "--json", "--", "sh", "-c", R"(rm ./"$OUT"/notes; test -z "$MODE")"};
  for (const bool has_namespaces : {true, false}) {
    images::Call call = call_of(arguments);
    if (!has_namespaces) {
      call.command.insert(
          call.command.begin(),
          {"unshare", "-Ur", "sh", "-c",
           R"(for kind in user mnt; do echo 0 >/proc/sys/user/max_${kind}_namespaces; done; exec "$@")", "sh"});
    }
    EXPECT_EQ(cause_ids(Ran{images::call(call)}.json()), std::vector<Strings>{{"env:MODE"}});
    EXPECT_EQ(read_file(folder() / "notes"), "mine");
    EXPECT_TRUE(fs::exists(folder() / "build/notes"));
  }
}

TEST_F(BisectThisShell, EveryTrialGetsThePipedInput) {
  variables["STRICT"] = "x";
  images::Call call = call_of({});
  call.command = {"sh", "-c", R"(echo odd | "$0" bisect --json -- sh -c 'read word; test "$word$STRICT" != oddx')",
                  program()};
  EXPECT_EQ(cause_ids(Ran{images::call(call)}.json()), std::vector<Strings>{{"env:STRICT"}});
}

TEST_F(BisectThisShell, AMissingProgramIsBadInput) {
  const Ran ran = reprobox({"bisect", "--", "no-such-program-anywhere"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("there is no program `no-such-program-anywhere`"));
}

}  // namespace
}  // namespace reprobox::tests
