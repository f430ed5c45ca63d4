#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

class Shared : public ProgramTest {
 protected:
  void SetUp() override {
    write("check.sh", "echo \"using $API_TOKEN\" >&2; test \"$NEEDED\" = 1; test -z \"$BUG\"\n");
    write("unused.txt", "not read");
    write_manifest(
        fmt::format("env: {{BUG: 1, NEEDED: 1, TZ: UTC, API_TOKEN: {}}}\nfiles: [check.sh, unused.txt]\nscript: sh -e "
                    "check.sh\nexpect: {{exit: 1}}\nbaseline: {{env: {{BUG: null, TZ: null}}}}",
                    token));
  }

  std::string run_it() { return reprobox({"run", "manifest.yaml", "--json"}).json().at("record"); }
  Ran succeeding(const Strings& arguments) {
    const Ran ran = reprobox(arguments);
    EXPECT_EQ(ran.status, 0) << ran;
    return ran;
  }
  std::string shell(const std::string& script) {
    return images::call({.command = {"sh", "-ec", script}, .folder = folder()}).out;
  }
  void use_empty_store() { variables["REPROBOX_HOME"] = folder() / "empty"; }

  const std::string token = "tok-9f8e7d6c5b4a";
  const std::vector<Strings> the_cause{{"env:BUG"}};
};

TEST_F(Shared, ATokenIsInNoReportPageBundleOrExport) {
  for (const std::string& source : {run_it(), std::string("manifest.yaml")}) {
    for (Strings command : std::vector<Strings>{{"report", "-o", "out/r.md"},
                                                {"report", "--html", "-o", "out/r"},
                                                {"pack", "-o", "b.tar.gz"},
                                                {"export", "-o", "out/docker"}}) {
      command.insert(command.end(), {source, "--force"});
      EXPECT_THAT(succeeding(command).err, HasSubstr("API_TOKEN"));
    }
    const std::string everything = shell("gunzip < b.tar.gz; find out -type f -exec cat {} +");
    EXPECT_THAT(everything, HasSubstr("ENV API_TOKEN=\"<redacted>\""));
    EXPECT_THAT(everything, Not(HasSubstr(token)));
    EXPECT_THAT(everything, Not(HasSubstr(folder().native())));
  }
  EXPECT_THAT(succeeding({"report", "manifest.yaml", "--keep-secret", "API_TOKEN"}).out, HasSubstr(token));
}

TEST_F(Shared, ABundleIsASourceForEveryCommand) {
  const std::string id = run_it();
  EXPECT_THAT(succeeding({"pack", id, "-o", "b.tar.gz"}).out, HasSubstr("files/work/check.sh"));
  const Json replay = reprobox({"run", "b.tar.gz", "--json"}).json();
  EXPECT_EQ(cause_ids(replay), the_cause);
  EXPECT_EQ(replay.at("replay").at("matches"), true);
  EXPECT_THAT(succeeding({"report", "b.tar.gz"}).out, HasSubstr("reprobox run b.tar.gz"));
  succeeding({"export", "b.tar.gz", "-o", "docker"});
  EXPECT_TRUE(fs::exists(folder() / "docker/good-side/Dockerfile"));
  succeeding({"pack", id, "-o", "again.tar.gz"});
  EXPECT_EQ(read_file(folder() / "again.tar.gz"), read_file(folder() / "b.tar.gz"));
}

TEST_F(Shared, ABundleUnderAnotherFormatsNameGetsAWarning) {
  EXPECT_THAT(succeeding({"pack", "manifest.yaml", "-o", "b.zip"}).err, HasSubstr("a bundle is a .tar.gz file"));
  EXPECT_THAT(succeeding({"pack", "manifest.yaml", "-o", "b.TGZ"}).err, testing::Not(HasSubstr("a bundle is")));
}

TEST_F(Shared, AnUnpackedBundleRunsByItself) {
  succeeding({"pack", "manifest.yaml", "-o", "b.tar.gz"});
  shell("mkdir unpacked; tar -xf b.tar.gz -C unpacked --strip-components 1; rm check.sh");
  EXPECT_EQ(cause_ids(reprobox({"run", "unpacked/manifest.yaml", "--json", "--offline"}).json()), the_cause);
}

TEST_F(Shared, AFullBundleReplaysOfflineFromAnEmptyStore) {
  if (!slow_tests_wanted()) GTEST_SKIP() << "installs Debian anew; set REPROBOX_SLOW_TESTS=1";
  succeeding({"pack", run_it(), "--full", "-o", "b.tar.gz"});
  use_empty_store();
  EXPECT_EQ(cause_ids(reprobox({"run", "b.tar.gz", "--json", "--offline"}).json()), the_cause);
}

TEST_F(Shared, MinimalKeepsWhatEitherSideNeeds) {
  succeeding({"pack", "manifest.yaml", "--minimal", "-o", "b.tar.gz"});
  const Json record = succeeding({"show", "b.tar.gz", "--json"}).json();
  EXPECT_EQ(record["manifest"]["env"], Json({{"BUG", "1"}, {"NEEDED", "1"}}));
  EXPECT_EQ(record["manifest"]["files"].size(), 1);
  EXPECT_EQ(cause_ids(record), the_cause);
}

TEST_F(Shared, MinimalNeedsAFailure) {
  write_manifest("script: 'true'");
  EXPECT_EQ(reprobox({"pack", "manifest.yaml", "--minimal", "-o", "b.tar.gz"}).status, 2);
  EXPECT_FALSE(fs::exists(folder() / "b.tar.gz"));
}

TEST_F(Shared, ABadBundleLeavesTheStoreAlone) {
  succeeding({"pack", "manifest.yaml", "-o", "b.tar.gz"});
  fs::resize_file(folder() / "b.tar.gz", fs::file_size(folder() / "b.tar.gz") - 1);
  use_empty_store();
  for (const char* command : {"run", "bisect", "show", "report"}) {
    const Ran ran = reprobox({command, "b.tar.gz"});
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, HasSubstr("cut short"));
  }
  EXPECT_EQ(shell("find empty -type f"), "");
}

TEST_F(Shared, NothingIsOverwrittenUnasked) {
  write("mine/image-files/keep", "mine");
  for (const Strings& command : std::vector<Strings>{{"pack", "-o", "unused.txt"},
                                                     {"report", "-o", "unused.txt"},
                                                     {"export", "-o", "mine"},
                                                     {"export", "-o", "mine", "--force"},
                                                     {"pack", "-o", "unused.txt/below"},
                                                     {"pack"}}) {
    Strings arguments = command;
    arguments.emplace_back("manifest.yaml");
    EXPECT_EQ(reprobox(arguments).status, 2) << join(command, " ");
  }
  EXPECT_EQ(shell("cat unused.txt mine/image-files/keep"), "not readmine");
}

}  // namespace
}  // namespace reprobox::tests
