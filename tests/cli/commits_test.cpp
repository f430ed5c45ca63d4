// Source trees from git, and the search for their first bad commit.
#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;

class CommitSearch : public ProgramTest {
 protected:
  void SetUp() override {
    if (!have_program("git")) GTEST_SKIP() << "needs git";
    in_repository("git init -qb main; echo true >run.sh; echo true >build.sh; commit start; git tag good");
  }

  // `commit NAME` commits all files with a new one of that name, and `idle N` makes N commits that change nothing else.
  std::string in_repository(const std::string& script) {
    const std::string prelude = R"sh(
      export GIT_CONFIG_GLOBAL=/dev/null
      git() { command git -c user.name=t -c user.email=t@example.invalid "$@"; }
      commit() { echo "$1" >"note-$1"; git add -A -- . ':!manifest.yaml'; git commit -qm "$1"; }
      idle() { for _ in $(seq "$1"); do commit "idle-$(git rev-parse --short HEAD)"; done; }
    )sh";
    const images::Reply reply = images::call({.command = {"sh", "-ec", prelude + script}, .folder = folder()});
    EXPECT_EQ(reply.status, 0) << reply.err;
    return std::string(trim(reply.out));
  }
  std::string hash_of(const std::string& title) { return in_repository("git rev-parse ':/^" + title + "'"); }

  Json searched(const std::string& more = "", const std::string& good = "good", const std::string& bad = "main") {
    write_manifest(
        fmt::format("files: {{app: {{git: ., rev: {}}}}}\nsetup: sh app/build.sh\nscript: sh app/run.sh\n"
                    "baseline: {{files: {{app: {{git: ., rev: {}}}}}, env: {{STRICT: null}}}}\n{}",
                    bad, good, more));
    const Ran ran = reprobox({"bisect", "manifest.yaml", "--json", "--confirm", "0"});
    record = ran.json();
    for (const Json& delta : record["bisect"]["causes"][0]) {
      if (delta["id"] == "git:/work/app") return delta;
    }
    ADD_FAILURE() << ran;
    return Json::object();
  }

  Json record;
};

TEST_F(CommitSearch, FindsACommitTogetherWithAVariableAndLeavesTheRepositoryAlone) {
  in_repository(R"(idle 5; echo 'test -z "$STRICT"' >run.sh; commit breaks; idle 4; echo edited >run.sh)");
  const std::string state = "find .git -type f | sort | xargs sha256sum; cat run.sh";
  const std::string before = in_repository(state);
  const Json delta = searched("env: {STRICT: 1}\n");
  EXPECT_EQ(cause_ids(record), (std::vector<Strings>{{"env:STRICT", "git:/work/app"}}));
  EXPECT_EQ(delta["first_bad"], hash_of("breaks"));
  EXPECT_THAT(reprobox({"show", record["record"]}).out, HasSubstr("\"breaks\""));
  EXPECT_EQ(in_repository(state), before);
}

TEST_F(CommitSearch, SkipsCommitsThatDoNotBuild) {
  in_repository(R"(idle 1; echo 'exit 2' >build.sh; commit typo; idle 6; echo true >build.sh; commit mends
                   echo 'exit 1' >run.sh; commit breaks; idle 1)");
  EXPECT_EQ(searched()["first_bad"], hash_of("breaks"));
}

TEST_F(CommitSearch, GivesARangeWhereTheChangeHidesAmongCommitsThatDoNotBuild) {
  in_repository(R"(idle 2; echo 'exit 2' >build.sh; commit typo; echo 'exit 1' >run.sh; commit breaks
                   echo true >build.sh; commit mends; idle 2)");
  const Json delta = searched();
  EXPECT_EQ(delta["first_bad"], hash_of("mends"));
  EXPECT_EQ(delta["skipped"], Json({hash_of("typo"), hash_of("breaks")}));
}

TEST_F(CommitSearch, FollowsAMergedBranch) {
  in_repository(R"(idle 2; git checkout -qb side; commit forks; echo 'exit 1' >run.sh; commit breaks; idle 2
                   git checkout -q main; idle 3; git merge -q --no-edit side; idle 2)");
  EXPECT_EQ(searched()["first_bad"], hash_of("breaks"));
}

TEST_F(CommitSearch, BlamesAMergeWhoseParentsBothPass) {
  in_repository(R"(echo 'test ! -e app/note-left || test ! -e app/note-right' >run.sh; commit checks
                   git checkout -qb side; commit left; git checkout -q main; commit right
                   git merge -qm joins side; idle 2)");
  EXPECT_EQ(searched()["first_bad"], hash_of("joins"));
}

TEST_F(CommitSearch, NamesTheCommitThatMendsAnOlderTree) {
  in_repository(
      R"(echo 'exit 1' >run.sh; commit breaks; git tag old; idle 3; echo true >run.sh; commit mends; idle 3)");
  EXPECT_EQ(searched("", "main", "old")["last_good"], hash_of("mends"));
  EXPECT_THAT(reprobox({"show", record["record"]}).out, HasSubstr("fixed by"));
}

TEST_F(CommitSearch, ABundleReplaysWithoutTheRepository) {
  in_repository("idle 2; echo 'exit 1' >run.sh; commit breaks; idle 2");
  searched();
  const TemporaryFolder elsewhere;
  const fs::path bundle = elsewhere.path() / "bug.tar.gz";
  ASSERT_EQ(reprobox({"pack", record["record"], "-o", bundle}).status, 0);
  fs::remove_all(folder() / ".git");
  const Json replay = reprobox({"bisect", bundle, "--json"}).json();
  EXPECT_EQ(cause_ids(replay), std::vector<Strings>{{"git:/work/app"}});
}

}  // namespace
}  // namespace reprobox::tests
